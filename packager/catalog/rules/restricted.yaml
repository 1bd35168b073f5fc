restricted.copy:
  severity: error
  cause: A file, or a member of a container, is a copy of a withheld file.
  example: "`figures/case.png` has the same bytes as the withheld `data/images/0001.png`."
  fix: Delete the copy, or add it to the asset's `paths`.
restricted.identifier:
  severity: error
  cause: An identifier from a withheld row, table, column or file name occurs in the bundle.
  example: "`The hardest case was CL204811907.` in a note, where that study's rows are withheld."
  fix: Remove the identifier, or exclude the file in policy.yaml. If it is a table, give the asset a `rows` rule for it, or a `columns` rule for the id. In a notebook, clear the output.
restricted.possible_identifier:
  severity: warning
  cause: A withheld identifier may occur in the bundle, cut short, inside a longer token, or among numbers that could be anything.
  example: "`CL204811907v2`, or the first eight digits of a withheld UUID."
  fix: If it stands for the withheld case, remove it, or exclude the file in policy.yaml. Otherwise waive this rule for the file.
restricted.row:
  severity: error
  cause: A table that no rule names holds withheld rows, the values of a removed column, or rows that a rule would withhold.
  example: A results table has a row with `source` set to `clinic`, and the rule for that value names only the test set.
  fix: Add the table to the rule's `files`, or give it a rule of its own, or exclude it in policy.yaml. If its rows are no restricted data, waive this rule for the file.
restricted.possible_row:
  severity: warning
  cause: A table that no rule names has a value that a rule withholds, but it is a summary, or the value is an everyday one.
  example: A table of scores with one row for each source, or a training log with `split` set to `train`.
  fix: If a row stands for one restricted case, add the table to the rule's `files`. If your agreement allows these figures, waive this rule for the file; `min_cell_count` checks small groups.
restricted.shared_identifier:
  severity: error
  cause: Rows that ship have identifiers that withheld rows have too.
  example: One patient has a withheld row and a kept row, and `patient_id` is listed under `identifiers`.
  fix: Withhold those rows too, or remove the column. If a table that `paths` withholds has open rows too, give it a `rows` rule instead. If the shared values may be public, waive this rule for the column.
restricted.unread_column:
  severity: warning
  cause: A withheld file names an `identifiers` column, in a format whose columns are not read. Its ids are not searched for.
  example: A withheld file in an unknown binary format has a column `study_id`.
  fix: Save the table as CSV too, among the asset's withheld files. Nothing is needed if another withheld table has the same ids.
restricted.passage:
  severity: error
  cause: Wording that points to one withheld case occurs in the bundle.
  example: A model's rationale quotes a withheld report.
  fix: Remove the passage, or exclude the file in policy.yaml. If it is a table, give the asset a `rows` or `columns` rule for it. In a notebook, clear the output.
restricted.stock_passage:
  severity: warning
  cause: Withheld wording occurs in the bundle, but too little of it is one case's own to tell a leak from a common phrasing.
  example: A prompt quotes the whole template of a normal report.
  fix: Nothing, if the text was written independently. If it came from withheld data, remove it, unless it is a template that the source's terms let you quote.
restricted.picture:
  severity: error
  cause: A picture shows a withheld image, though it may be resized, cropped, rotated, recompressed, windowed, flipped or annotated.
  example: A notebook's output draws a box on a withheld radiograph.
  fix: Remove the picture, or use an image that may be shared.
restricted.id_shape:
  severity: error
  cause: Text has a shape that little else has but the ids of a restricted source.
  example: A path with a MIMIC-CXR patient folder and study folder.
  fix: Remove it, or withhold the rows or the file that hold it. In a notebook, clear the output. Waive it for this file if the id is invented.
restricted.possible_id:
  severity: warning
  cause: Text has the shape of a restricted source's ids, which other things have too.
  example: "`s5` and seven digits, as MIMIC-CXR names a study."
  fix: Look at where it came from. If it is that source's, remove it, and see that an asset declares the source and its `identifiers`.
restricted.open_source:
  severity: warning
  cause: Text has the shape of the ids of an open source, whose terms still apply.
  example: An image name from NIH ChestX-ray14, which asks for a citation and credit.
  fix: Follow the source's terms, and list it under `derived_from` in rai.yaml.
restricted.patient:
  severity: error
  cause: A DICOM, EDF or BDF file holds a patient's name, birth date, or accession or record number.
  example: "`PatientBirthDate` is `19570412`."
  fix: De-identify the file, or withhold it. Waive it for this file if the patient is invented.
restricted.small_count:
  severity: error
  cause: An aggregate table that `min_cell_count` names holds a count above 0 and below the minimum.
  example: A subgroup of 3 patients, where the minimum is 11.
  fix: Merge the group with another, or write the cell as text such as `<11`.
restricted.small_digest:
  severity: error
  cause: A table under `digests` has so few withheld rows that its hash could be used to test a guess at them.
  example: The digest of a table with one withheld row.
  fix: Remove the table from `digests`.
coverage.withheld_absent:
  severity: error
  cause: Restricted data that the registry names is not on this machine, so the bundle cannot be searched for it.
  example: A co-author runs `check` in a clone that has no `data/images/`.
  fix: Run the command where the data is. `check --without-data` checks the rest, and says what it could not.
coverage.withheld_unread:
  severity: error
  cause: A withheld file could not be read, so the bundle cannot be searched for all that it holds.
  example: A withheld archive is encrypted, or a withheld image is cut off.
  fix: Repair or unpack the file. If nothing of it can be in the bundle, waive this rule for it.
restricted.credentialed:
  severity: error
  cause: This is the credentialed bundle, or a file of it. No waiver covers that.
  example: The folder that `build --credentialed mimic-cxr` wrote, given to `upload`.
  fix: Use the public bundle. To check the credentialed one, give the same `--credentialed`.
