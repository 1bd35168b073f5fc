identity.work:
  severity: error
  cause: An entry of `works` in identity.yaml, in any of its usual forms. One search for it shows a reviewer the authors.
  example: A badge that links to the paper's own arXiv page.
  fix: 'Remove it from the source, or set `anonymize: true` in identity.yaml. If the work is a third party''s, take it
    out of `works`.'
identity.broken_by_replacement:
  severity: error
  cause: A Python, JSON, YAML or TOML file or a notebook parsed before its text was replaced and no longer does, or the
    replacement merged two of its names, or changed the import of a module that does not ship.
  example: 'A `replacements` entry that makes `class TarnLoader` into `class anon-benchLoader`.'
  fix: Read the file's diff in the private report. Choose a replacement that fits there, narrow it with `files`, or
    change the name in the source.
