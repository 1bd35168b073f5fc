croissant.no_record_set:
  severity: warning
  cause: A table or a set of files cannot be loaded and has no view, so croissant.json lists it without a record set.
  example: A CSV file with a damaged row, or with no rows.
  fix: Save it as UTF-8 CSV, JSON Lines or Parquet if reviewers should load it through Croissant.

croissant.no_field:
  severity: warning
  cause: mlcroissant cannot load a column, so its table is described without it. The column still ships.
  example: A column that holds lists of lists of objects.
  fix: Flatten the column, or store it as JSON text.

croissant.unmatched_files:
  severity: error
  cause: A pattern under `tables` or `file_sets` in release.yaml matches no such file that ships.
  example: "`files: [eval/heldout.json]`, where the file is `eval/heldout.jsonl`."
  fix: Correct the pattern, or include the file in policy.yaml. `packager plan` lists what ships.

croissant.declared_twice:
  severity: error
  cause: Two entries under `tables` claim the same file.
  example: "`data/*.csv` as the training split and `data/test.csv` as the test split."
  fix: Narrow the patterns, so that each file has one table and one split.

croissant.unmatched_column:
  severity: error
  cause: release.yaml describes a column, or names it in a key or a reference, and the table that ships lacks it.
  example: "`columns: {scroe: ...}`, or a column that restricted_assets.yaml removes."
  fix: Correct the name or take it out. Write a nested column with dots, as `meta.view`.

croissant.key:
  severity: error
  cause: A declared key does not identify each row of its table, all splits taken together.
  example: Two rows with the same `question_id`.
  fix: Remove the repeated rows, add a column to `key`, or leave `key` out.

croissant.reference:
  severity: error
  cause: A declared reference names no table, or some of its values have no row to point at.
  example: A prediction for a question that was withheld.
  fix: Withhold the same rows from both tables, or take the reference out.

croissant.not_joined:
  severity: warning
  cause: A reference holds, but mlcroissant would fail or give wrong rows if croissant.json stated it as a join.
  example: A column that points into its own table.
  fix: Nothing is needed. Where both columns have a field, its description states the reference in words.

croissant.mixed_formats:
  severity: warning
  cause: A declared table has one file in two formats. Each format is loaded apart, so that no row counts twice.
  example: "`files: [data/test.*]`, with `test.parquet` and `test.csv`."
  fix: Narrow the pattern to one format.

croissant.version_form:
  severity: warning
  cause: The release's version is in a form that mlcroissant warns of, so croissant.json spells it differently.
  example: "`2026.05` is written as `2026.5.0`."
  fix: Write the version as MAJOR.MINOR.PATCH.

croissant.replaced_answer:
  severity: warning
  cause: A host's Croissant file already had a Responsible AI answer, and that of rai.yaml took its place.
  example: "`rai:dataBiases`, typed into the host's form."
  fix: Copy into rai.yaml whatever of the earlier answer should stay.

host.no_config:
  severity: warning
  cause: The Hugging Face `datasets` library cannot load a table, or its pictures, from the card's configs.
  example: One table in JSON Lines and another in CSV, both too large for views.
  fix: Save all of the dataset's tables in one format, with the same columns and types in each split.

manifest.stale_view:
  severity: error
  cause: A view does not hold exactly the rows of the table that it stands for, or that table is gone.
  example: A row was deleted from `data/test.json` in the bundle, and is still under `views/`.
  fix: Change the source and build again. A bundle is never edited by hand.

identity.host_account:
  severity: error
  cause: A host's Croissant file names an account or a person. It is a warning where the name looks anonymous.
  example: "`creator.url` is the uploader's profile page."
  fix: >-
    Upload from an anonymous account and generate the file again; the host's own page shows the name too. If the
    account is anonymous, give its name as `account` in release.yaml.
