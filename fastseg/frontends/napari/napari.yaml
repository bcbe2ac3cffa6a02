name: fastseg
display_name: fastseg
contributions:
  commands:
    - id: fastseg.panel
      title: Segment from scribbles
      python_name: fastseg.frontends.napari.panel:Panel
  widgets:
    - command: fastseg.panel
      display_name: Segment from scribbles
