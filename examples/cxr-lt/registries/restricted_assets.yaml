assets:
  - id: mimic-cxr-jpg
    source: mimic-cxr-jpg
    description: Stand-ins for the radiographs.
    paths: [images/]

  - id: cxr-lt
    source: cxr-lt
    description: Stand-ins for each image's labels, and for the systems' scores for each image.
    paths: [submissions/]
    credentialed_paths: [/labels/]
    identifiers: [dicom_id, subject_id, study_id]
