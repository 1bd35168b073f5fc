policy.unparsable_row:
  severity: error
  cause: A row of a table cannot be read, or not without doubt about which cell is which, so no rule can judge it.
  example: A JSON Lines file whose last line was cut off when a job was killed.
  fix: Repair or delete the row in the source.
policy.swallowed_row:
  severity: error
  cause: A quoted cell of a kept row spans lines, and one of those lines looks like a row that a rule withholds or removes a column from.
  example: Two stray quotes, three lines apart, in a TSV file that was written without quoting.
  fix: Remove the stray quotes, or write the table with a CSV library. If the cell is as meant, save the table as JSON Lines.
policy.short_row:
  severity: warning
  cause: A kept row has fewer cells than the header. The absent cells were taken to be the last ones.
  example: A line break inside a cell that has no quotes.
  fix: Check that the row is whole and that its cells stand under the right headers.
policy.table_encoding:
  severity: error
  cause: A table's bytes do not fit its encoding, or it has none declared and a rule's result would depend on which it is.
  example: A Shift JIS file, and a rule that lists a Japanese hospital's name.
  fix: "Declare the table's encoding under `encodings` in policy.yaml, such as `legacy/*.csv: shift_jis`, or save it as UTF-8."
policy.unfilterable_format:
  severity: error
  cause: A row or column rule names a file whose format cannot be filtered, or that holds something which cannot be made safe.
  example: "`files: [results.*]` also matches `results.pkl`."
  fix: Save the table as JSON Lines, CSV, TSV or Parquet, narrow the rule's `files`, or withhold the file under `paths`.
policy.untested_rows:
  severity: warning
  cause: A sheet, or one table of a database or a zip, lacks the column that a rule tests, and is unlike those that have it.
  example: A sheet of notes beside the results.
  fix: Check that it holds nothing restricted, such as a summary of the withheld rows.
policy.left_out:
  severity: warning
  cause: A filtered workbook or database lacks something that may hold withheld values, or that needs a removed column.
  example: A chart, which stores a copy of the cells that it shows.
  fix: If reviewers need it, make it again from the filtered table and ship it as a file of its own.
policy.orphaned_rows:
  severity: warning
  cause: Kept rows of a database refer, by a foreign key, to rows that were withheld.
  example: The visits of withheld patients.
  fix: Withhold them too, with a rule that uses `in_withheld`.
policy.open_database:
  severity: error
  cause: A database under a rule has a write-ahead log or an unfinished journal, so its own file may not hold its rows.
  example: A job that was killed, or that is still running.
  fix: Close whatever has it open. Then run `sqlite3 FILE "pragma wal_checkpoint(truncate)"`, which also undoes an unfinished change.
policy.unmatched_column:
  severity: error
  cause: A table lacks a column that its rule tests or removes.
  example: "`column: sorce`, where the header says `source`."
  fix: Correct the name, or give this table a rule of its own.
policy.unmatched_records:
  severity: error
  cause: A rule names a JSON document without saying where its rows lie, or its `records` lead to no rows.
  example: "An `annotation.json` that is keyed by split, under a rule without `records: ['$.*']`."
  fix: Give the rule the `records` that lead to the rows.
policy.emptied_records:
  severity: warning
  cause: An array or object in a JSON document loses all its rows. Its key, and the values beside it, ship.
  example: A SQuAD paragraph whose `qas` are all withheld, and whose `context` stays.
  fix: If the key is an id, or the values beside it are restricted, give the rule the `records` of the rows around it, and name the column from there, such as `qas.source` or `$value.source`.
coverage.unreached_rows:
  severity: error
  cause: A file under a rule ships rows that no `records` path reaches. It is a warning unless they look like the rule's own rows, or refer to them.
  example: "`records: [$.images]` on a COCO file, and no rule for `$.annotations`."
  fix: Add the path to a rule's `records`. If these rows hold nothing restricted, waive this.
policy.linked_rows:
  severity: error
  cause: The values that `in_withheld` follows cannot be read, since its files or its column are absent or nothing withholds rows there.
  example: "`in_withheld: {files: [eval/cases.csv], column: id}`, where no rule names `eval/cases.csv`."
  fix: Name a table that a row rule filters or that `paths` withhold, and one of its columns. For a table outside the source, use `in_file`.
policy.unlinked_table:
  severity: warning
  cause: An `in_withheld` test matches rows in some of its rule's tables, and none in this one.
  example: One model's predictions spell the id `50000001`, and the cases spell it `s50000001`.
  fix: Check that this table spells the ids as the withheld rows do.
policy.unmatched_files:
  severity: error
  cause: A name under `file_columns` in a withheld row fits no file. It is a warning where other names do.
  example: The rows say `p10/a.dcm`, and the pictures were saved as `p10_a.png`.
  fix: If the files are in the source under other names, withhold them under `paths`. If they lie elsewhere, name their folder under `reference`.
policy.named_file:
  severity: warning
  cause: A file that a withheld row names is named by a kept row too, or its name fits files in several folders. All are withheld.
  example: Two questions about one picture, of which a rule withholds one.
  fix: Withhold every row that names the file, or write the names with their folders.
registry.cycle:
  severity: error
  cause: Through `in_withheld`, the rows that a rule withholds depend on that rule itself.
  example: A rule for `eval/*.jsonl` that follows `eval/cases.jsonl`, which is one of its own files.
  fix: Narrow the rule's `files` or `records`, so that the chain starts at a table that it does not filter.
policy.unmatched_value:
  severity: error
  cause: A listed value, an `in_file` list or a `matches` pattern fits no row in any of its rule's tables.
  example: "`in: [clinik]`, where the rows say `clinic`."
  fix: "Correct or delete the value. If it is meant for rows to come, set `may_be_empty: true` on the rule."
policy.unmatched_rows:
  severity: error
  cause: Each test of a row rule fits some row, but the rule as a whole withholds none.
  example: An `all` of two tests that no row passes together.
  fix: "Correct the rule. If no row is restricted today, set `may_be_empty: true` on it."
policy.near_value:
  severity: error
  cause: A table has a listed number only with more or fewer leading zeros, which spreadsheets drop, or a listed number or day as another country writes it.
  example: "`in: ['0042']`, and a row that says `42`."
  fix: If both mean the same, list the value as this table spells it. If not, give the table a rule of its own.
policy.missing_value:
  severity: warning
  cause: Rows were withheld because a value that a rule tests is missing or empty.
  example: "A row without a `source`, under `where: {column: source, in: [clinic]}`."
  fix: Fill in the value in the rows that may ship.
policy.no_rows_left:
  severity: warning
  cause: The rules withhold every row of a table, which then ships empty.
  example: A rule for `eval/*.jsonl`, where one file has restricted rows only.
  fix: If that is meant, withhold the file under `paths`.
policy.no_columns_left:
  severity: error
  cause: The rules remove every column of a table, or every field of a Parquet struct.
  example: "`names: [image_path]` on a table of that one column."
  fix: Withhold the file under `paths`, or name the struct's own column.
policy.value_list:
  severity: error
  cause: The file that `in_file` names is absent or unreadable, or it is not clear which of its columns holds the values.
  example: "`in_file: restricted_ids.txt`, after the list was moved."
  fix: Give a path relative to the source, of a file with one value a line or of a table with the tested column.
policy.value_list_ships:
  severity: warning
  cause: The file that `in_file` names ships, and it lists the values of withheld rows.
  example: "`in_file: data/restricted_ids.txt`, with `include: [data/]`."
  fix: Withhold the list under `paths`, unless its values are public.
policy.slow_pattern:
  severity: error
  cause: A `matches` pattern took too long on a table's values and was stopped.
  example: "`(a|aa)+$` on a long run of `a`."
  fix: Rewrite the pattern without a repetition inside a repetition, or list the values under `in`.
policy.restricted_row:
  severity: error
  cause: A table in the bundle holds rows that a rule withholds.
  example: A filtered table was overwritten with its source after the build.
  fix: Build the bundle again.
policy.restricted_column:
  severity: error
  cause: A table in the bundle holds a column that a rule removes.
  example: A bundle that was built before the rule was added.
  fix: Build the bundle again.
policy.parquet_remnant:
  severity: error
  cause: A filtered Parquet file in the bundle stores more than its rows show, in a dictionary or in its footer.
  example: A categorical column that was filtered with pandas, which writes the dropped rows' categories too.
  fix: Build the bundle again.
policy.table_remnant:
  severity: error
  cause: A filtered workbook, database or Arrow file in the bundle stores more than its rows show.
  example: Rows that were deleted from a database by hand, and stay in its free pages.
  fix: Build the bundle again.
policy.unreadable_source:
  severity: error
  cause: A file that should ship, or that a rule names, cannot be opened or read.
  example: A file that belongs to another user and has mode 0600.
  fix: Make the file readable, or exclude it.
policy.source_changed:
  severity: error
  cause: A source file changed between the plan and the end of its copy, so what was staged may be torn or unfiltered.
  example: An evaluation job that is still appending to its results.
  fix: Wait until nothing writes to the file, and build again.
coverage.table_limit:
  severity: error
  cause: A table has a row that is too long or too deeply nested, or it expands too far.
  example: A JSON row with 10,000 nested arrays.
  fix: If the file is sound, raise the limit under `limits` in policy.yaml.
coverage.value_list:
  severity: error
  cause: The file that `in_file` or `in_withheld` names is not on this machine, so the bundle's rows were not checked against it.
  example: "`packager check` on a laptop that holds no restricted data."
  fix: Run the check where the list is, or pass `--without-data`.
restricted.typed_path:
  severity: error
  cause: A sentence in a registry, which the generated files repeat, names a withheld file or folder. Under `access` it is a warning.
  example: "`purpose: Training on private/clinic/train.csv.`"
  fix: Reword the sentence without the path.
