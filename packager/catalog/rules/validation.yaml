croissant.invalid:
  severity: error
  cause: "`mlcroissant.Dataset` raises on the file, so no loader and no venue's checker gets further."
  example: "`conformsTo` is missing, which mlcroissant reports as a wrong `@type` on every file."
  fix: Correct what the message names.
croissant.remote_context:
  severity: error
  cause: The JSON-LD names a context to fetch. We fetch nothing, so the file cannot be given to mlcroissant.
  example: "`\"@import\": \"https://example.org/context.json\"` in the context."
  fix: Write the terms out in the file's own `@context`.
croissant.context:
  severity: warning
  cause: The context gives a Croissant term another meaning or none, so mlcroissant overlooks that key.
  example: A field has `isArray`, and the context does not declare it.
  fix: Declare the term.
croissant.version:
  severity: error
  cause: "`conformsTo` names neither Croissant 1.0 nor 1.1."
  example: "`https://mlcommons.org/croissant/1.0`, where `http://` is needed."
  fix: Write `http://mlcommons.org/croissant/1.1`, or `1.0`.
croissant.wrong_root:
  severity: error
  cause: mlcroissant may take another object for the dataset, and then passes the file without seeing its record sets.
  example: An entry of `prov:wasDerivedFrom` has an `@id` and the type `sc:Dataset`.
  fix: Type every other dataset as `prov:Entity`.
croissant.missing_key:
  severity: error
  cause: >-
    A key that Croissant requires is absent or empty. It is an error for the name, for a file that describes no data,
    and with a venue that asks for a Croissant file. Otherwise it is a warning.
  example: The dataset has no `license`.
  fix: Add the key.
croissant.recommended_key:
  severity: warning
  cause: The dataset has no `version` or no `citeAs`, and mlcroissant warns each of its users of that.
  example: A file as Hugging Face generates it.
  fix: Add a version such as `1.0.0`, and a citation, which may be anonymous.
croissant.placeholder:
  severity: error
  cause: The name, description, licence or address is still a draft.
  example: "`\"url\": \"TODO\"`"
  fix: Write the real value.
croissant.license:
  severity: warning
  cause: The licence is neither an address nor a known SPDX id, or it says that it is unknown.
  example: "`\"license\": \"free for research\"`"
  fix: Give the address of the licence's text, such as `https://spdx.org/licenses/CC-BY-4.0.html`.
croissant.value:
  severity: warning
  cause: A value has a form that mlcroissant warns of, or that readers cannot use.
  example: A list for `url`, of which only the first item is kept.
  fix: Write the value as the message says.
croissant.unknown_key:
  severity: error
  cause: A key that loading depends on is misspelt, so mlcroissant passes over it and all that it holds.
  example: "`recordSets` for `recordSet`, which validates and has no records."
  fix: Spell the key as Croissant does.
croissant.address:
  severity: error
  cause: A file's address does not give a loader the file. It is a warning if no record set reads the file.
  example: The address of a file's page on GitHub, with `/blob/` in it.
  fix: Give the address that downloads the file itself.
croissant.repeated_key:
  severity: warning
  cause: One JSON object has a key twice, and all but the last value are lost.
  example: Two `rai:dataBiases` keys after a merge by hand.
  fix: Keep one, or gather the values in a list.
croissant.repeated_id:
  severity: error
  cause: Two files, record sets or fields have one id. mlcroissant merges them, and one vanishes from the records.
  example: The columns `turn id` and `turn_id` both got the id `chats/turn_id`.
  fix: Give each its own id.
croissant.rewritten_id:
  severity: warning
  cause: An id holds `//`, `.` or `..` as a path does, and records come out under another id than the one written.
  example: "`results/../score`"
  fix: Use an id without those parts.
croissant.no_source:
  severity: error
  cause: A field has neither a source nor a value, so it loads as missing in every record.
  example: A field with only a name and a type.
  fix: Add a `source` that names the file and the column, or remove the field.
croissant.file_missing:
  severity: error
  cause: A file with a relative `contentUrl` is not beside the Croissant file, or not in the archive that should hold it.
  example: "`data/test%20set.csv` for the file `data/test set.csv`."
  fix: Correct `contentUrl`, or add the file. If the data stands elsewhere, name its folder with `--data`.
croissant.relative_url:
  severity: error
  cause: A file has a relative path in a document that will be loaded without a folder, as the NeurIPS checker loads it.
  example: "`\"contentUrl\": \"data/test.csv\"` in the copy for OpenReview."
  fix: Give an absolute address that downloads the file.
croissant.outside_folder:
  severity: error
  cause: A path, a link or an archive member leads out of the dataset's folder. It works on one machine at most.
  example: "`\"contentUrl\": \"../private/labels.csv\"`"
  fix: Put the file itself inside the folder, and name it by a relative path.
croissant.lfs_pointer:
  severity: error
  cause: A file holds a Git LFS pointer in place of its content.
  example: A clone made without Git LFS.
  fix: Run `git lfs pull`, and validate again.
croissant.hash:
  severity: error
  cause: A checksum is no checksum, does not match its file, or is spelt so that mlcroissant does not match it.
  example: The table was edited after `croissant.json` was written.
  fix: Find out which is right. If it is the file, write its digest.
croissant.size:
  severity: error
  cause: "`contentSize` disagrees with the file."
  example: "`\"contentSize\": \"120 B\"` for a file of 4,096 bytes."
  fix: If the file is the right one, write its size, or delete the key.
croissant.not_checked:
  severity: warning
  cause: A file is remote, or needs a library that is not installed, so it was not compared or loaded.
  example: A file that a host generated, validated without the data.
  fix: Download the data, and run `packager validate FILE --data FOLDER`.
croissant.format:
  severity: error
  cause: A record set reads a file that mlcroissant cannot load under its `encodingFormat`, or cannot load as it was saved.
  example: "`application/jsonl`, where mlcroissant knows only `application/jsonlines`; a CSV file with semicolons."
  fix: Use mlcroissant's spelling of the type, save the file in a form that loads, or list it without a record set.
croissant.extract:
  severity: error
  cause: A field takes its values in a way that mlcroissant does not offer for that format.
  example: A `column` from a JSON file.
  fix: Use `jsonPath` for JSON and `column` for other tables.
croissant.unknown_column:
  severity: error
  cause: A field names a column, or a key inside one, that its file does not have.
  example: "`\"column\": \"Label\"` for the column `label`."
  fix: Name the column exactly as the file does, or remove the field.
croissant.type:
  severity: error
  cause: Some row holds a value that cannot be loaded as the field's type.
  example: Row 151 of an `sc:Integer` column says `unknown`.
  fix: Correct the value, or declare a type that fits every row, such as `sc:Text`.
croissant.load:
  severity: error
  cause: mlcroissant raised an error while it loaded a record set, for a reason that no other rule names.
  example: A `regex` transform on a column of numbers.
  fix: Correct the record set, or remove it and keep its files listed.
croissant.row_count:
  severity: error
  cause: mlcroissant yields another number of records than the files hold.
  example: A reference to a column with repeated values, which multiplies the rows.
  fix: Check the record set's paths and references, and the file's quoting and line endings.
croissant.value_changed:
  severity: warning
  cause: The table loads, but mlcroissant gives other values than it holds, since pandas guesses types first.
  example: The id `007` in a CSV file loads as `7`, though it is declared as text.
  fix: Store the table as Parquet, which keeps its types, or tell readers to load the file themselves.
croissant.duplicate_key:
  severity: error
  cause: Two records have the same value in the record set's `key`.
  example: The key is `case_id`, and each case has a row for every model.
  fix: Add fields to the key until it is unique, remove the repeated rows, or remove `key`.
croissant.empty_file_set:
  severity: error
  cause: A file set matches no file. mlcroissant yields no records from it, and says nothing.
  example: "`images/*.jpg` for a folder of PNG files."
  fix: Correct `includes`. Patterns start at the folder or archive, and letter case counts.
croissant.file_set:
  severity: warning
  cause: mlcroissant takes other files for a file set than its patterns say. It ignores `excludes`, and `**/` skips the top folder.
  example: "`**/*.csv` leaves out `test.csv` beside the Croissant file."
  fix: Write `includes` so that it alone matches exactly the files that you mean.
croissant.stale_cache:
  severity: warning
  cause: Your own mlcroissant cache holds an older archive under the same `contentUrl`, and would load that one's rows.
  example: "`data.zip` was rebuilt after mlcroissant had loaded it once."
  fix: Delete the folder `extract` in `~/.cache/croissant`, or in `CROISSANT_CACHE`. A new name for the archive protects your readers too.
croissant.limit:
  severity: error
  cause: The Croissant file, or an archive that it names, is too large or too deeply nested to be read safely.
  example: A zip of one megabyte that expands to ten gigabytes.
  fix: Move inline data into files, and ship very large archives unpacked.
rai.missing:
  severity: error
  cause: A Responsible AI answer is absent. It is an error if the venue requires that answer, and otherwise a warning.
  example: A file that a host generated has none of the eight answers that NeurIPS asks for.
  fix: Write the answers, in rai.yaml if you have a project, and otherwise as top-level keys.
rai.weak_answer:
  severity: error
  cause: An answer is empty, a draft, a placeholder or only a pointer to the paper. Without a venue it is a warning.
  example: "`\"rai:dataLimitations\": \"TODO\"`"
  fix: State the facts in a sentence or two.
rai.unknown_key:
  severity: warning
  cause: A key looks like a Responsible AI key and is none, so no tool reads it.
  example: "`rai:dataBias` for `rai:dataBiases`."
  fix: Spell the key as RAI 1.0 does, with its `rai:` or `prov:` prefix.
rai.value:
  severity: error
  cause: "`rai:hasSyntheticData` is not a JSON truth value. Without a venue it is a warning."
  example: "`\"rai:hasSyntheticData\": \"maybe\"`"
  fix: Write `true` or `false`, without quotes.
rai.provenance:
  severity: error
  cause: An entry of `prov:wasDerivedFrom` or `prov:wasGeneratedBy` says nothing. Without a venue it is a warning.
  example: "`{\"@type\": \"prov:Activity\"}`"
  fix: Give each source a name, an address and a licence, and each step a label and a description.
