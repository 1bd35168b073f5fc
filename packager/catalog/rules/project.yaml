usage.path:
  severity: error
  cause: A path on the command line does not exist, or is not what the command needs.
  example: "`packager verify notes/` on a folder that is no bundle."
  fix: Check the path and run the command again.
usage.option:
  severity: error
  cause: An option is unknown, lacks its value, or does not go with another.
  example: "`packager validate croissant.json --fix` without `--out`."
  fix: Run the command with `--help` to see its options.
usage.out:
  severity: error
  cause: The output path holds something that we did not write, and writing there would destroy it.
  example: "`--out` names an earlier bundle to which a file was added by hand."
  fix: Choose an absent or empty folder for `--out`, or move your own files out of this one.
usage.no_identity:
  severity: error
  cause: A scan was given no names, so it would pass without having looked for you.
  example: "`packager scan upload.zip` outside a project."
  fix: Give `--term NAME`, `--from-git` or `--identity FILE`, or accept `--generic-only`.

run.io:
  severity: error
  cause: The operating system refused to read or write a file.
  example: The disk filled up while the payload was staged.
  fix: Free some space or mend the permissions, then run the command again. The source and any previous bundle are whole.
run.busy:
  severity: error
  cause: Another build of this project, or to this output folder, is running.
  example: "`packager build` started in two terminals."
  fix: Wait for the other build to end, then run the command again.
run.worker:
  severity: error
  cause: A worker process died or stopped answering, so part of the work was not done.
  example: The system ran out of memory and killed a worker.
  fix: Run the command again, with `--jobs 1` if memory is short.
run.interrupted:
  severity: error
  cause: The command was stopped before it had finished.
  example: Ctrl-C during a build.
  fix: Run the command again. The source and any previous bundle are whole.
run.unfinished:
  severity: error
  cause: The run ended with no error, but before the gate had seen the whole bundle or the bundle was in place.
  example: A step stopped early and gave no reason.
  fix: Run the command again with `--no-cache`, and report it if this comes back.
run.internal:
  severity: error
  cause: A fault in packager itself. Nothing was passed or published.
  example: An exception that no check expected.
  fix: Run the command again with PACKAGER_DEBUG=1 in the environment, and report the traceback without your names in it.

registry.missing:
  severity: error
  cause: A registry that every project needs is absent, or holds nothing.
  example: There is no registries/identity.yaml in a fresh clone, because git ignores it.
  fix: Run `packager init` to draft the missing files; it overwrites nothing.
registry.unknown_file:
  severity: error
  cause: A file in registries/ is named almost like a registry, so its rules would be ignored.
  example: registries/split.yaml, or registries/policy.yml.
  fix: Rename the file, or move it out of registries/.
registry.syntax:
  severity: error
  cause: A registry is not valid YAML, or repeats a key.
  example: "`exclude: [*.log]`, where YAML takes `*` for an alias."
  fix: Put quotes around any value that starts with `*`, `!`, `&`, `@` or `[`, or that holds a colon and a space.
registry.unknown_key:
  severity: error
  cause: A key is not part of the registry. A misspelt restriction must never be ignored.
  example: "`exlude:` in policy.yaml."
  fix: Correct the key's spelling and indentation, or remove it.
registry.missing_key:
  severity: error
  cause: A key that the registry needs is absent or empty.
  example: release.yaml has no `license`.
  fix: Add the key.
registry.value:
  severity: error
  cause: A value has the wrong type or form.
  example: "`date: 03/04/2026`, which can be March or April."
  fix: Write the value as the message describes.
registry.pattern:
  severity: error
  cause: A path pattern cannot mean what its author wanted.
  example: "`paths: [\"!data/images/sample.png\"]`: nothing brings a restricted path back."
  fix: Write a gitignore pattern relative to the source, with `/` between folders.
registry.waiver:
  severity: error
  cause: A waiver names a rule that does not exist or cannot be waived, is too broad, or gives no reason.
  example: "A `restricted.` waiver with `path: \"docs/*\"`."
  fix: Copy the waiver that the finding offers, and write your reason into it.
registry.format:
  severity: error
  cause: The registries were written for another version of their format.
  example: "`format: 2` in release.yaml, read by a version that knows format 1."
  fix: Upgrade croissant-packager.
registry.limit:
  severity: error
  cause: A registry is larger or more deeply nested than any real one, or its aliases expand without bound.
  example: An anchor that contains itself.
  fix: Move long lists of values to a file and name it with `in_file`; write nested aliases out; or raise the limit that the message names in policy.yaml.
registry.draft:
  severity: error
  cause: A value still starts with `TODO`.
  example: "The `license` that `packager init` could not know."
  fix: Replace the draft with your answer.
registry.emptied:
  severity: error
  cause: restricted_assets.yaml withholds nothing, though the earlier bundle withheld data. A blank file with no such bundle, or one asset gone, is a warning.
  example: An editor saved the file empty.
  fix: Restore the registry. If the data may now be shared, delete the earlier bundle and build again.

policy.unmatched_rule:
  severity: error
  cause: A restricting pattern matches no file. A misspelt restriction must not read as "nothing to remove".
  example: "`paths: [data/image/]` when the folder is data/images/."
  fix: "Correct the pattern, or say `may_be_empty: true` if it is meant to match nothing here."
policy.unmatched_pattern:
  severity: warning
  cause: An `include` or `exclude` pattern, or a described path, matches no file.
  example: "`include: [result/]` when the folder is results/."
  fix: Correct the pattern or remove it. `include` patterns start at the source's root and keep their letter case.
policy.nothing_ships:
  severity: error
  cause: No file is both included and allowed to ship.
  example: "`source` in release.yaml points at the wrong folder."
  fix: Check `source` in release.yaml and `include` in policy.yaml; `packager plan` shows what decides for each file.
policy.link:
  severity: error
  cause: A link would ship content that could not ship under its own path, or it leads nowhere.
  example: docs/sample.txt is a link to a restricted report.
  fix: Exclude or delete the link. If its target may ship, include the target or copy it into the source.
policy.special_file:
  severity: error
  cause: A socket, pipe or device cannot be part of an upload.
  example: A named pipe left by a training run.
  fix: Exclude or delete it.
policy.lfs_pointer:
  severity: error
  cause: The file is a Git LFS pointer, so reviewers would get no data.
  example: A clone made without `git lfs`.
  fix: Run `git lfs pull`, or exclude the file.
policy.annexed:
  severity: error
  cause: The file is a git-annex link or pointer, so reviewers would get no data.
  example: A DataLad dataset that was cloned, and not fetched.
  fix: Run `git annex get` and `git annex unlock` on the file, or exclude it.
policy.empty_submodule:
  severity: warning
  cause: A folder that `.gitmodules` names holds no file, so the bundle lacks that code or data.
  example: A clone made without `--recurse-submodules`.
  fix: Run `git submodule update --init --recursive` and include the folder, or exclude it.
policy.file_name:
  severity: error
  cause: A name cannot be checked out or checksummed on Linux, macOS and Windows alike.
  example: "results/run 12:30.csv, or aux.txt."
  fix: Rename the file or exclude it.
policy.collision:
  severity: error
  cause: Two paths are the same where letter case or Unicode form is ignored, or a file has the path of a generated one.
  example: Your own croissant.json, or Data/a.csv beside data/b.csv.
  fix: Rename or exclude one of them. Only your own README.md and LICENSE take the place of ours.
policy.restricted_path:
  severity: error
  cause: The bundle holds a file that an asset's `paths` withhold.
  example: An image copied into the bundle by hand after the build.
  fix: Remove the file, and let `packager build` make the bundle.
policy.not_included:
  severity: error
  cause: The bundle holds a file that the policy does not let ship.
  example: A .DS_Store that a file manager left in the bundle.
  fix: Remove the file, or name it under `include` and build again.
policy.readme:
  severity: error
  cause: Your own README.md cannot be used as the card's body.
  example: It is saved in Windows-1252, and hosts read cards as UTF-8.
  fix: Save it as UTF-8, or exclude it to get the generated card.
policy.unused_waiver:
  severity: warning
  cause: A waiver matched no finding. It may be misspelt, or it may hide a later leak.
  example: The file that it names was renamed.
  fix: Remove the waiver, or correct its rule, path or match.

policy.wide_waiver:
  severity: warning
  cause: A waiver covers every passage in a file, so a leak that is added to that file would pass.
  example: A `restricted.passage` waiver has a `path` and no `passages`.
  fix: Remove the waiver and build. Read the passages, then paste the waiver that names them alone.

registry.tracked_identity:
  severity: warning
  cause: Git tracks identity.yaml, so anyone who sees the repository or its history sees the names.
  example: The file was committed before `packager init` ran.
  fix: Run `git rm --cached registries/identity.yaml`. If it was ever pushed, share a new repository without that history.

rai.draft:
  severity: error
  cause: An answer in rai.yaml still starts with `TODO`.
  example: "`biases: TODO`, as `packager init` left it."
  fix: Write each answer. The comment above it in rai.yaml says what a good one holds.

policy.license_mismatch:
  severity: warning
  cause: Your own LICENSE names another licence than release.yaml, which the card and croissant.json follow.
  example: "The code's MIT licence ships, and `license` is `CC-BY-4.0`."
  fix: Say in LICENSE which terms cover the data and which the code, or exclude it to get our notice.
policy.license_terms:
  severity: warning
  cause: The licence is your own, and neither its text nor its address is given.
  example: "`license: Research use only`, with no LICENSE file."
  fix: Include a LICENSE file, give `license_url`, or use an SPDX id such as `CC-BY-4.0`.
