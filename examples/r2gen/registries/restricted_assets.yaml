assets:
  - id: clinic
    description: The clinic's studies, their pictures, and the reports generated for them.
    license: The clinic's data use agreement
    access: Sign the agreement at https://example.org/clinic/access.
    rows:
      - files: [data/annotation.json]
        records: ["$.*"]
        where: {column: source, not_in: [phantom]}
        file_columns: [image_path]
      - files: [results/generated.json]
        records: ["$"]
        where: {column: $key, in_withheld: {files: [data/annotation.json], column: id}}
    identifiers: [id]
    texts: [report]
