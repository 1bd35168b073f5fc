format: 1
name: r2gen-example
title: Reports and pictures in one annotation file (an invented example)
description: |
  Twelve studies in the layout that R2Gen's loader reads: an annotation file that is keyed by split, and two pictures
  for each study. The studies of a made-up clinic are withheld, with their pictures and a model's reports on them.

  Every id, report and picture was invented by a seeded generator. It is not R2Gen's own release.
version: 1.0.0
date: 2026-05-04
license: CC-BY-4.0
url: https://huggingface.co/datasets/anonymous/r2gen-example
venue: neurips-2026
host: huggingface
