<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-compopt-run">
    <comment>CompOpt run</comment>
    <sub-class-of type="application/zip"/>
    <icon name="compopt"/>
    <glob pattern="*.corun"/>
  </mime-type>
  <mime-type type="application/x-compopt-lesson">
    <comment>CompOpt lesson</comment>
    <sub-class-of type="application/zip"/>
    <icon name="compopt"/>
    <glob pattern="*.colesson"/>
  </mime-type>
</mime-info>
