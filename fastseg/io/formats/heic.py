"""HEIC, through pillow-heif's plug-in for Pillow."""

from pillow_heif import register_heif_opener

from .picture import decode, read_header

__all__ = ["decode", "read_header"]

register_heif_opener()
