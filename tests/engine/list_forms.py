"""Write the list of compiled forms: `python -m tests.engine.list_forms`. With `-`, print it."""

import sys
from importlib.resources import files

from numba.core.dispatcher import Dispatcher

from fastseg import startup
from fastseg.compiling import forms


def list_forms():
    """It must be the first to call any kernel."""
    lines, compile_for = {}, Dispatcher._compile_for_args

    def note(kernel, *arguments):
        signature = [kernel.typeof_pyval(argument) for argument in arguments]
        lines.setdefault(f"{forms.name_of(kernel.py_func)} {forms.described(signature)}", job)
        return compile_for(kernel, *arguments)

    Dispatcher._compile_for_args = note
    for job, do in startup.JOBS.items():  # noqa: B007
        do()
    return "".join(f"{job} {line}\n" for line, job in lines.items())


if __name__ == "__main__":
    if sys.argv[1:] == ["-"]:
        print(list_forms())
    else:
        files("fastseg.compiling").joinpath(forms.FILE_NAME).write_text(list_forms())
