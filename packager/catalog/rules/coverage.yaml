coverage.damaged:
  severity: error
  cause: A file is in a known format, or is named as one, but is cut short or corrupt. Part of it could not be searched.
  example: "`rows.jsonl.gz` ends in the middle of its compressed stream."
  fix: Write or download the file again, or leave it out.
coverage.encrypted:
  severity: error
  cause: A file or member needs a password, so its content could not be searched.
  example: "`figures.pdf` was saved with a password."
  fix: Save it without a password, or leave it out. Reviewers could not open it either.
coverage.unsupported:
  severity: error
  cause: A file is in a known format that hides its content from a byte search, and there is no reader for it.
  example: "`code.rar` is a RAR archive."
  fix: Convert it to a format that is read, such as zip, gzip, Parquet or PNG, or leave it out.
coverage.limit:
  severity: error
  cause: A file is past a limit on depth, expanded size, members, pixels, row length or nesting, so reading stopped.
  example: "`zeros.gz` expands to more than 500 times its size."
  fix: If the file is as you meant it, raise the named key under `limits` in policy.yaml. Otherwise leave it out.
coverage.empty:
  severity: error
  cause: The input holds no file, so a pass would say nothing.
  example: "`packager scan upload/` on a folder that has not been filled yet."
  fix: Check the path.
coverage.missing_content:
  severity: warning
  cause: "`scan` met an empty submodule, a git-annex link or pointer, or a Git LFS pointer. What it stands for was not
    searched, and reviewers would not get it."
  example: A zip from a code host, which holds no submodule's files.
  fix: Fetch the content with `git submodule update --init`, `git annex get` and `git annex unlock`, or `git lfs pull`.
    Then scan again.
coverage.unreadable:
  severity: error
  cause: The operating system refused to read a file or folder, or it is a device, pipe or socket.
  example: "`results.csv` belongs to another user and has mode 600."
  fix: Make it a readable, ordinary file, or remove it.
coverage.crashed:
  severity: error
  cause: The reader of a file crashed, or did not finish in the time allowed.
  example: A corrupt HDF5 file stops the native library.
  fix: Write the file again or leave it out. If it is sound and only slow, raise `limits.file_seconds` in policy.yaml.
