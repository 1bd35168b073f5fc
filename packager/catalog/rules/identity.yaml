identity.name:
  severity: error
  cause: 'The name or alias of a declared person, in any spelling: in full, with an initial, a distinctive part alone,
    or an everyday part as an account.'
  example: '`Prepared by T. Okonwald` in notes.md.'
  fix: >-
    Remove it from the source, exclude the file, or set `anonymize: true` in identity.yaml. If it is a citation of your
    own work in the third person, waive it.
identity.possible_name:
  severity: warning
  cause: A short, everyday or very common part of a declared name, capitalised and alone, or as a cell in a table of who
    did the work. Also a rarer part, or an initial and a common surname, where a namesake is likely.
  example: '`We follow Li et al.`, where an author is named Li.'
  fix: Read the excerpt. If it means an author, reword it; otherwise nothing needs to change.
identity.username:
  severity: error
  cause: A declared username, or the distinctive mailbox name of a declared address, also inside a longer token.
  example: '`run_name: lora_tokon7_final` in a config.'
  fix: >-
    Rename the file, folder or run, or set `anonymize: true` in identity.yaml.
identity.email:
  severity: error
  cause: A declared address, also spelt out.
  example: '`t.okon [at] tarn-tech [dot] edu` in a README.'
  fix: >-
    Write `anonymous@example.com` for the address, or set `anonymize: true` in identity.yaml.
identity.domain:
  severity: error
  cause: The domain of a declared address, public mail providers aside.
  example: '`https://data.tarn-tech.edu/bench` in a download script.'
  fix: Point to an anonymous host, or remove the link until the review is over.
identity.organization:
  severity: error
  cause: 'A declared organisation: whole, wrapped, abbreviated, or its distinctive word.'
  example: '`Run on the Tarnvik Inst. of Tech. cluster` in a log.'
  fix: >-
    Remove it from the source, exclude the file, or set `anonymize: true` in identity.yaml.
identity.possible_organization:
  severity: warning
  cause: The initials of a declared organisation, or a well-known place or name in it, alone.
  example: '`Toronto`, where the University of Toronto is declared.'
  fix: Read the excerpt. If it points at the authors, reword it; to make it an error everywhere, add it to `terms`.
identity.term:
  severity: error
  cause: An entry of `terms` in identity.yaml.
  example: '`Running on tarngpu04` in slurm-41.out.'
  fix: >-
    Remove it from the source, exclude the file, or set `anonymize: true` in identity.yaml.
identity.home_path:
  severity: error
  cause: A home folder whose account is no placeholder.
  example: '`prefix: /home/` and an account name, in environment.yml.'
  fix: >-
    Use a relative path or `/home/user`, or set `anonymize: true` in identity.yaml. An account under `usernames` is
    found elsewhere too.
identity.cluster_path:
  severity: error
  cause: A path under a cluster's scratch, user or network file system, whatever its root, or in a job script's settings,
    with a folder or host that is no everyday word.
  example: '`/scratch/` and an account name, in a job script.'
  fix: >-
    Use a relative path or `$SCRATCH`, or set `anonymize: true` in identity.yaml.
identity.local_path:
  severity: warning
  cause: An absolute path on a data, work or project disk with a folder that is no everyday word, or on another disk
    with one that is built like an account.
  example: '`/data/tokon/runs/` in a config.'
  fix: If the folder is named after a person or a lab, use a relative path. Reviewers cannot use the path in any case.
identity.address:
  severity: error
  cause: A personal mail address outside dataset rows and copyright lines.
  example: A `Contact:` line with a university address, in a README.
  fix: Write `anonymous@example.com` in its place. If it belongs to a third party, waive it.
identity.author_field:
  severity: error
  cause: A format's author or owner field, or a project's statement of its authors, holds more than a placeholder or a
    program's default.
  example: '`lastModifiedBy` in a .docx, or `authors` in pyproject.toml.'
  fix: Clear the field or write `Anonymous`. `build` clears it in images, PDFs, Office files, notebooks and archives.
    If it names a third party, waive it.
identity.organization_field:
  severity: error
  cause: A format's company, institution or station field is filled in.
  example: '`InstitutionName` in a DICOM header.'
  fix: Clear the field with the program that wrote the file, or exclude the file.
identity.position:
  severity: error
  cause: A file records where it was made.
  example: GPS tags in a photograph.
  fix: Remove the position, or exclude the file. `build` removes it from images.
identity.account:
  severity: error
  cause: A notebook service, a tracker, a scheduler or a shell prompt names an account or a machine.
  example: A Slurm `--account` line, or the host in a TensorBoard file's name.
  fix: Exclude the log or run folder, rename the file, or put a placeholder in the setting.
identity.credit:
  severity: warning
  cause: A copyright line, an office's address, an author key in data, or a name in vendored code.
  example: '`Copyright 2019 The Tarnvik Toolkit Team` in a source header.'
  fix: Keep it if it credits a third party. If it is yours, write `Anonymous Authors`.
identity.orcid:
  severity: error
  cause: An ORCID id with a valid check digit, outside dataset rows.
  example: An `orcid:` key in CITATION.cff.
  fix: Remove it until the review is over. If it belongs to a third party, waive it.
identity.share_link:
  severity: error
  cause: A link to a Drive, Dropbox, SharePoint, OneDrive, Box or Overleaf item, which shows its owner and may log its
    visitors.
  example: An Overleaf read link in a README.
  fix: Ship the file in the bundle, or remove the link. If a third party published it, waive it.
identity.link:
  severity: warning
  cause: A link to a personal page, a profile, a storage bucket or a git remote, a submodule's included.
  example: '`https://tokon.github.io/bench` in a README.'
  fix: Keep it if it belongs to a third party. If it is yours, remove it and add the account to `usernames`.
identity.library_proxy:
  severity: warning
  cause: A link that was copied from behind a library's proxy or a campus web VPN, in data rows too. Its host names the
    institution.
  example: '`https://www-jstor-org.proxy.tarn-tech.edu/stable/1` in a column of sources.'
  fix: Link to the publisher's own address, which reviewers can open too. Add your address to `emails`, so that its
    domain is an error everywhere.
identity.own_citation:
  severity: warning
  cause: A request to cite a paper, or a citation section, whose reference has real authors, an arXiv id or a DOI.
  example: '`Please cite our paper:` and a BibTeX entry, in a README.'
  fix: Remove the block until the review is over. Keep it if the paper is a third party's.
identity.half_anonymous:
  severity: warning
  cause: An author list holds both a placeholder and a real name.
  example: '`author={Anonymous and Tesmira Okonwald}` in a BibTeX entry.'
  fix: Write `Anonymous Authors` for the whole list.
identity.version_control:
  severity: error
  cause: A Git, Mercurial, Subversion, Bazaar or Jujutsu folder, or a `.git` file, at any depth.
  example: '`code.zip!/.git`.'
  fix: Leave the folder out. `git archive` exports a tree without it.
identity.private_report:
  severity: error
  cause: One of this tool's own reports, which quotes names and withheld content.
  example: A saved report.html in an included folder.
  fix: Exclude the report, or keep it under .packager/, which never ships.
secret.credential:
  severity: error
  cause: A key, token or password that one of Kingfisher's rules recognises. It is never tried against its service.
  example: A Hugging Face token in a notebook cell.
  fix: Revoke it, then remove it from the source and read it from the environment. It also identifies its owner.
