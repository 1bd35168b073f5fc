split.shared_id:
  severity: error
  cause: A row's id is in a training split and in a held-out one. With a validation split it is a warning.
  example: The study `q-0412` was trained on, and is also scored.
  fix: Take the rows out of one split. If two sources merely number their rows alike, prefix the ids with the source.

split.shared_group:
  severity: error
  cause: A group, such as a patient, has rows in a training split and in a held-out one. With a validation split it is a warning.
  example: One patient's first study is in the training split, and the follow-up is held out.
  fix: Split by group, so that all rows of a group have one role.

split.seen_label:
  severity: error
  cause: A class that a held-out split lists under `unseen_labels` occurs in a training split.
  example: A training row has `Scoliosis` set to 1, though the zero-shot task scores that class.
  fix: Take the label out of the training data, or the class out of `unseen_labels`.

split.missing_value:
  severity: error
  cause: A row has no usable id, group, source or list of labels, so it can be neither counted nor compared.
  example: "`group_column` is `patient_id`, and the table calls it `subject_id`."
  fix: Name the right column in splits.yaml, or fill in the value.

split.source:
  severity: error
  cause: A row comes from a source that its split does not list. Only listed names ship in the counts.
  example: "`sources` lists `mimic-cxr`, and a row's source is `mimic`."
  fix: List the source in splits.yaml as the rows spell it, or mend the rows.

split.unmatched:
  severity: error
  cause: A split lists a source or a zero-shot class that none of its rows has.
  example: "`unseen_labels` lists `Scolosis`, so its absence from training would prove nothing."
  fix: Mend the spelling, or take the entry out.

branch.shared_setting:
  severity: error
  cause: A branch, or the configuration of its run, differs in a setting that all branches must share.
  example: One branch was trained with another learning rate, so curation is no longer the only difference.
  fix: Run the branch again with the shared setting. If the difference is meant, move the setting from `shared` to each branch.

branch.config:
  severity: error
  cause: A run's configuration cannot be read, lacks a shared setting, or contradicts its branch's own settings.
  example: The registry says `recipe.lr`, and the run's file calls it `optim.lr`.
  fix: Name the run's own JSON, YAML or TOML file, and map other names under `config_keys` in branches.yaml.

contract.input_absent:
  severity: error
  cause: A file that the splits, the branches, the contract or its lock names is not on this machine.
  example: "`runs/{system}/test.jsonl` exists for four of five systems."
  fix: Mend the path, or bring the file back. Where the data is absent on purpose, run `packager check --without-data`.

contract.without_data:
  severity: warning
  cause: "`check --without-data` ran where some of the benchmark's private inputs are absent."
  example: A CI job checks the bundle without the restricted rows.
  fix: Run the check once more on a machine that has the data.

contract.unscorable:
  severity: error
  cause: An evaluation's predictions and targets cannot be scored under the contract.
  example: A predictions file holds an id twice, or an id that no target has.
  fix: Mend the rows that the message names, or the contract's key, fields and handling of missing predictions.

contract.merged_numbers:
  severity: warning
  cause: >-
    A metric normalises as `squad` does, the default of contracts frozen with version 1 of the evaluator, and that makes
    one answer of different numbers in these rows.
  example: The prediction `36` is credited for the target `3.6`, and `10` for `-10`.
  fix: >-
    Give the metric `parameters: {normalize: answer}`, or use `kind: numeric_match`, and freeze again. To match scores that
    were published with SQuAD's script, keep it and waive this.

contract.example:
  severity: error
  cause: The toy predictions and targets do not ship, or do not fit the contract, so the card's command would fail.
  example: The toy targets lack the `box` field that the contract requires.
  fix: Include both files in policy.yaml, and give them the fields of the contract's first evaluation.

contract.not_frozen:
  severity: warning
  cause: There is a contract and no lock, so a later change to it or to its inputs would go unnoticed.
  example: contract.yaml was written, and `packager freeze` was never run.
  fix: Run `packager freeze`.

contract.changed:
  severity: error
  cause: The contract, the evaluator or an input differs from what `packager freeze` recorded.
  example: The IoU threshold was lowered after the results were in.
  fix: Undo the change. If it is meant, run `packager freeze` again, and say so wherever you call the evaluation frozen.

contract.mismatch:
  severity: error
  cause: A benchmark file in the bundle is absent, or is not what the registries, the lock and the private rows give.
  example: A number in results.csv was edited after the build.
  fix: Build the bundle again. Change results by changing their inputs, never in the bundle.

claim.mismatch:
  severity: error
  cause: A shipped document does not say what a claim quotes, or its number or ranking disagrees with the value that it is tied to.
  example: The readout says 61.4, from an earlier run, and the result is now 60.9.
  fix: Correct the document, or the claim in contract.yaml.
