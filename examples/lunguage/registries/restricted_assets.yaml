assets:
  - id: lunguage
    source: lunguage
    description: Stand-ins for the reports with their ids, their structure, their groups over time, and each system's output.
    paths: [private/]
    credentialed_paths: [private/reports.jsonl, private/sequences.jsonl]
    identifiers: [id, subject_id]
    texts: [report]
