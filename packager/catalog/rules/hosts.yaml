host.archive_size:
  severity: error
  cause: The zip is larger than the venue takes as supplementary material. An unverified limit only warns.
  example: A zip of 140 MB for a venue that takes 100 MB.
  fix: Put the bundle on a host and zip its sample (`--to sample`). If the zip is not for the venue's form, add `--any-size`.
host.size:
  severity: error
  cause: A file, or the whole upload, is larger than the host takes. An advised or unverified limit only warns.
  example: A file of 3 GB for Harvard Dataverse.
  fix: Split the file in the source and build again, or choose another host.
host.file_count:
  severity: error
  cause: The upload, or one folder of it, has more files than the host takes. An advised or unverified limit only warns.
  example: 12,000 pictures in one folder on Hugging Face.
  fix: Pack small files into a few tables or archives in the source, and build again.
host.file_name:
  severity: error
  cause: The host would refuse, skip, rename or unpack a file, so the download would not verify. An unverified rule only warns.
  example: A `datapackage.json` at the top of a Kaggle upload.
  fix: Rename or unpack the file in the source, and build again.
host.name:
  severity: error
  cause: The host does not take this account, name or title. Where the export could fit it to the host, this is a warning.
  example: A title of 60 characters, where Kaggle takes 50.
  fix: Change it in release.yaml and build again.
host.license:
  severity: warning
  cause: The host has no id for the release's licence, so its page will not name it.
  example: MIT on Kaggle, which becomes `other`.
  fix: Nothing, if that will do; the bundle's LICENSE states the terms. Otherwise choose a licence that the host knows.
host.placeholder:
  severity: warning
  cause: The host needs an account or a contact address that was not given, so a marked placeholder stands for it.
  example: "`REPLACE-WITH-ACCOUNT/pebble-count` in dataset-metadata.json."
  fix: Give an anonymous one, in release.yaml or as an option, and export again. An edit by hand would break the seal.
host.address:
  severity: warning
  cause: The addresses in the Croissant file may not lead to the upload.
  example: An export for Kaggle, while `url` in release.yaml names Hugging Face.
  fix: Set `url` in release.yaml to where the upload will be, and build again.
host.no_direct_download:
  severity: error
  cause: The address is a page, from which the address of each file cannot be derived.
  example: "`--to openreview` for a release on Kaggle or Dataverse."
  fix: Give `--base-url` an address under which each file downloads by its path, or complete the host's own Croissant file with `packager croissant --from FILE`.
host.file_set_dropped:
  severity: warning
  cause: mlcroissant cannot read this set of files from that address, so the submitted Croissant file leaves it out.
  example: A table in ten shards on a plain web server, which cannot be asked for a list of its files.
  fix: Host the bundle on Hugging Face, or ship each table as one file.
host.needs_sample:
  severity: warning
  cause: The dataset is so large that the venue asks for a small sample beside it.
  example: A bundle of 6 GB for NeurIPS.
  fix: Draw one with `packager export --to sample`, and upload it too.
host.sample_size:
  severity: warning
  cause: The sample leaves out a file for its size, or is itself over the size above which the venue asks for a sample.
  example: An HDF5 file of 3 GB, whose rows cannot be drawn.
  fix: Ship a small excerpt of such a file in the source, or lower `--rows` and `--files`.
host.stale_bundle:
  severity: error
  cause: The version or licence in release.yaml is no longer the bundle's, so the export would contradict its own files. In an audit, the hosted bundle is not the last one built.
  example: The licence was changed after the last build.
  fix: Run `packager build` again, and export the new bundle.
host.login:
  severity: error
  cause: There is no token for the host, or the host refused it.
  example: ZENODO_TOKEN is not set.
  fix: Make a token in the anonymous account, and put it where the host's own tools look for it.
host.refused:
  severity: error
  cause: The host refused a request.
  example: The token may not write to the account that `url` names.
  fix: Mend what the host names, and run the command again. An upload goes on where it stopped.
host.unreachable:
  severity: error
  cause: The host stayed busy or out of reach through six tries.
  example: The connection dropped.
  fix: Run the command again later. An upload goes on where it stopped.
host.occupied:
  severity: error
  cause: The destination holds something other than an earlier upload of this bundle.
  example: "`url` names a repository that holds another dataset."
  fix: Set `url` in release.yaml to a new name and build again, or delete what is there on the host's page.
host.private:
  severity: error
  cause: The address does not open without the author's login. After `upload` this is a next step, not a finding.
  example: A private repository on Hugging Face.
  fix: Make the copy public, or give reviewers its preview link.
host.gated:
  severity: error
  cause: Reviewers would have to ask for the files, and so show the authors who they are.
  example: A gated repository, or a guestbook.
  fix: Turn off the gating, restriction or guestbook on the host's page.
host.unread_owner:
  severity: warning
  cause: Reviewers can see more of the uploader than the audit could, by logging in or by cloning.
  example: An audit of a Zenodo draft without ZENODO_TOKEN, or of commits that were pushed with git.
  fix: Set the host's token, of any account, and audit again. For commits, read `git log` in a clone.
