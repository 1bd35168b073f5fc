# What the evaluator is asked. version-N.json holds the answers that are new in version N. Add vectors; never change one.
#
# A row holds a target and each system's prediction. A system that it leaves out has no prediction for it.
# `since` is the first version that can be asked.
scoring:
  text:
    prediction: {answer: {type: text}}
    target: {answer: {type: text}}
    metrics:
      - {id: exact, kind: exact_match}
      - {id: exact-words, kind: exact_match, parameters: {normalize: words}}
      - {id: exact-raw, kind: exact_match, parameters: {normalize: none}}
      - {id: overlap, kind: token_f1}
      - {id: overlap-words, kind: token_f1, parameters: {normalize: words}}
      - {id: bleu, kind: bleu2}
      - {id: bleu-raw, kind: bleu2, parameters: {normalize: none}}
    rows:
      - {target: {answer: The grey flint.}, a: {answer: grey flint}, b: {answer: the grey flint .}, c: {answer: The grey flint.}}
      - {target: {answer: [chalk, soft white chalk]}, a: {answer: white chalk}, b: {answer: Chalk}, c: {answer: soft white chalk}}
      - {target: {answer: an agate and an agate}, a: {answer: agate agate agate}, b: {answer: agate and agate}, c: {answer: an agate}}
      - {target: {answer: a}, a: {answer: the}, b: {answer: slate}, c: {answer: ""}}
      - {target: {answer: [red wet sand, red wet sand at dusk]}, a: {answer: red wet sand at}, b: {answer: [sand]}, c: {answer: sand wet red}}
      - {target: {answer: Éclat-bleu stone}, a: {answer: éclatbleu  stone}, c: {answer: éclat - bleu stone}}
      - {target: {answer: 7}, a: {answer: "7"}, b: {answer: 7.0}, c: {answer: null}}
      - {target: {answer: Straße basalt}, a: {answer: STRASSE basalt}, b: {answer: straße basalt}, c: {answer: Straße  basalt}}
  boxes:
    prediction: {answer: {type: text}, box: {type: box_xywh, optional: true}}
    target: {answer: {type: text}, box: {type: box, optional: true}}
    metrics:
      - {id: iou, kind: box_iou}
      - {id: grounded, kind: grounded_accuracy}
      - {id: grounded-loosely, kind: grounded_accuracy, parameters: {threshold: 0.1}}
    rows:
      - {target: {answer: x, box: [0, 0, 4, 4]}, a: {answer: x, box: [0, 0, 4, 2]}, b: {answer: x, box: [1, 1, 4, 4]}, c: {answer: y, box: [0, 0, 4, 4]}}
      - {target: {answer: x, box: [0.1, 0.1, 0.7, 0.3]}, a: {answer: x, box: [0.1, 0.1, 0.3, 0.2]}, b: {answer: x, box: [0.4, 0.1, 0.3, 0.2]}, c: {answer: x}}
      - {target: {answer: x}, a: {answer: x, box: [0, 0, 1, 1]}, b: {answer: X, box: []}, c: {answer: y}}
      - {target: {answer: x, box: [2, 2, 3, 3]}, a: {answer: x, box: [5, 5, 1, 1]}, b: {answer: x, box: [2, 2, -1, 1]}, c: {answer: x, box: "[2, 2, 1, 1]"}}
      - {target: {answer: x, box: [0, 0, 9, 3]}, a: {answer: x, box: [0, 0, 9]}, c: {answer: x, box: [3, 0, 9, 3]}}
      - {target: {answer: x, box: [1, 1, 1, 1]}, a: {answer: x, box: [1, 1, 0, 0]}, b: {answer: x, box: [0, 0, 2, 2]}, c: {answer: x, box: [1, 1, 0, 0]}}
  classes:
    classes: [flint, chalk, jet]
    prediction: {p: {type: scores}}
    target: {is: {type: labels}}
    metrics:
      - {id: ap, kind: average_precision}
      - {id: ap-zero, kind: average_precision, parameters: {empty_class: zero}}
      - {id: auroc, kind: auroc}
      - {id: f1, kind: f1}
      - {id: f1-low, kind: f1, parameters: {threshold: 0.3, empty_class: zero}}
      - {id: calibration, kind: calibration_error}
      - {id: calibration-2, kind: calibration_error, parameters: {bins: 2}}
    rows:
      - {target: {is: [flint]}, a: {p: {flint: 0.9, chalk: 0.5, jet: 0}}, b: {p: {flint: 0.5, chalk: 0.1, jet: 0.3}}, c: {p: {flint: 1, chalk: 0, jet: 0}}}
      - {target: {is: Flint|chalk}, a: {p: {flint: 0.5, chalk: 0.5, jet: 0.1}}, b: {p: {flint: 0.45, chalk: 0.8, jet: 0.2}}, c: {p: {flint: 0.2, chalk: 0.95, jet: 0}}}
      - {target: {is: []}, a: {p: {flint: 0.5, chalk: 0.2, jet: 0.6}}, b: {p: {flint: 1.5, chalk: 0, jet: 0}}, c: {p: {flint: 0.3, chalk: 0.3, jet: 0}}}
      - {target: {is: {chalk: 1, flint: 0}}, a: {p: {flint: 0.1, chalk: 0.7, jet: 0.1}}, c: {p: {flint: 0.55, chalk: 0.3, jet: 0}}}
      - {target: {is: "flint, sand"}, a: {p: {flint: 0.3, chalk: 0.7, jet: 0.1}}, b: {p: {flint: 0.6, chalk: 0.6, jet: 0.1}}, c: {p: {flint: 0.8, chalk: 0.1}}}
      - {target: {is: chalk; sand}, a: {p: {flint: 0.4, chalk: 0.4, jet: 0.2}}, b: {p: {flint: 0.05, chalk: 0.6, jet: 0}}, c: {p: {Flint: "0.1", chalk: 0.9, jet: 0}}}
  wide:
    classes: [flint, chalk]
    prediction: {p: {type: scores, wide: true}}
    target: {is: {type: labels, wide: true}}
    metrics: [{id: ap, kind: average_precision}]
    rows:
      - {target: {flint: 1, chalk: "no"}, a: {flint: 0.7, chalk: 0.2}, b: {flint: 0.2, chalk: 0.6}, c: {flint: 0.5, chalk: 0.5}}
      - {target: {flint: false, chalk: "yes"}, a: {flint: 0.8, chalk: 0.9}, b: {flint: 0.1, chalk: 0.4}, c: {flint: 0.5, chalk: 0.5}}
      - {target: {flint: 1.0, chalk: true}, a: {flint: 0.6, chalk: 0.3}, b: {flint: 0.9, chalk: none}, c: {flint: 0.5, chalk: 0.5}}
      - {target: {flint: 0, chalk: 0.0}, a: {flint: 0.1, chalk: 0.4}, b: {flint: 0.3, chalk: 0.1}}
  items:
    prediction: {found: {type: items}}
    target: {found: {type: items}}
    metrics:
      - {id: entities, kind: entity_f1}
      - {id: names, kind: entity_f1, parameters: {attributes: [name]}}
      - {id: relations, kind: relation_f1, parameters: {average: rows}}
    rows:
      - {target: {found: [{name: Grey flint, n: 2}]}, a: {found: [{n: 2.0, name: grey  flint}]}, b: {found: [{name: grey flint, n: 3}]}, c: {found: []}}
      - {target: {found: []}, a: {found: []}, b: {found: [{name: jet}]}, c: {found: "[]"}}
      - {target: {found: [{name: jet}, {name: chalk}]}, a: {found: [{name: jet}, {name: jet}]}, b: {found: [{name: jet, n: null}]}, c: {found: [jet]}}
      - {target: {found: [{name: sand, on: [A, B]}]}, a: {found: [{name: sand, on: [b, a]}]}, c: {found: [{name: sand, on: [a, b]}]}}
      - {target: {found: [{name: slate}]}, a: {found: slate}, b: {found: [{name: slate}, {name: mica}]}, c: {found: [{name: SLATE}]}}
  groups:
    prediction: {heaps: {type: grouping}}
    target: {heaps: {type: grouping}}
    metrics:
      - {id: pairs, kind: pairwise_agreement}
      - {id: rand, kind: pairwise_agreement, parameters: {statistic: rand}}
    rows:
      - {target: {heaps: [[1, 2, 3], [4]]}, a: {heaps: [[1, 2], [3, 4]]}, b: {heaps: {"1": x, "2": x, "3": x, "4": y}}, c: {heaps: [[1.0, "2"]]}}
      - {target: {heaps: {p: 1, q: 1, r: 2}}, a: {heaps: [[p, q, r]]}, b: {heaps: [[p, q], [z]]}, c: {heaps: [[p], [q], [r]]}}
      - {target: {heaps: [[p, q], [r, s]]}, a: {heaps: [[p, q], [q, r]]}, c: {heaps: [[s, r], [q, p]]}}
      - {target: {heaps: [[p], [q]]}, a: {heaps: [[p], [q]]}, b: {heaps: [[p, q]]}, c: {heaps: []}}
  external:
    prediction: {score: {type: number}}
    metrics:
      - {id: gain, kind: external, external: &tool {name: Gauge, version: "1", settings: {}}, parameters: {worst: -1}}
      - {id: loss, kind: external, external: *tool, parameters: {worst: 9}, lower_is_better: true}
      - {id: inverse, kind: external, external: *tool, parameters: {worst: 9}, lower_is_better: true, reciprocal: true}
    rows:
      - {target: {}, a: {score: 0.25}, b: {score: "−0.5"}, c: {score: 3}}
      - {target: {}, a: {score: 0.123456789012345}, b: {score: "2e0"}, c: {score: 4}}
      - {target: {}, a: {score: nan}, b: {score: 1.5}, c: {score: 3}}
      - {target: {}, a: {score: 0.75}, c: {score: 5}}
      - {target: {}, a: {score: 0.5}, b: {score: 0.1}, c: {score: 3}}
  figures:
    prediction: {answer: {type: text}}
    target: {answer: {type: text}}
    metrics: [{id: exact, kind: exact_match}, {id: overlap, kind: token_f1}]
    rows:
      - {target: {answer: "-10"}, a: {answer: "10"}, b: {answer: "−10.0"}, c: {answer: "-10 degrees"}}
      - {target: {answer: 3.6 cm}, a: {answer: 36 cm}, b: {answer: 3.60 cm.}, c: {answer: "3,6 cm"}}
      - {target: {answer: "65,960"}, a: {answer: $65960}, b: {answer: "65.960"}, c: {answer: "65,960"}}
      - {target: {answer: 1/2}, a: {answer: "12"}, b: {answer: 1-2}, c: {answer: (1/2)}}
  answers:
    since: 2
    prediction: {reply: {type: text}}
    target: {worked: {type: text}}
    metrics:
      - {id: number, kind: numeric_match, parameters: &found {extract: 'A: (.*)', extract_target: '#### (.*)'}}
      - {id: near, kind: numeric_match, parameters: {<<: *found, tolerance: 0.1, relative_tolerance: 0.01}}
      - {id: first, kind: exact_match, parameters: {<<: *found, occurrence: first}}
      - {id: rouge, kind: rouge_l}
      - {id: rouge-words, kind: rouge_l, parameters: {normalize: words}}
    rows:
      - {target: {worked: "Add up. #### 65,960"}, a: {reply: "Add it up. A: $65960."}, b: {reply: "A: 65960\nA: 66000"}, c: {reply: "65960"}}
      - {target: {worked: "Halve it. #### 0.5"}, a: {reply: "A: 1/2 kg"}, b: {reply: "Halve. A: 0.6"}, c: {reply: "A: 5e-1"}}
      - {target: {worked: ["#### -2", "#### 4"]}, a: {reply: "A: 2"}, b: {reply: "A: 4 million"}, c: {reply: [4]}}
      - {target: {worked: "#### 7"}, a: {reply: "A: 7"}, c: {reply: "A: 7 or 8"}}
  choices:
    since: 2
    prediction: {pick: {type: text}, odds: {type: numbers}, runs: {type: outcomes}}
    target: {right: {type: text}}
    metrics:
      - {id: pick, kind: multiple_choice, prediction: pick, parameters: {choices: [A, B, C], first_index: 0}}
      - {id: odds, kind: multiple_choice, prediction: odds, parameters: {first_index: 0}}
      - {id: pass-1, kind: pass_at_k}
      - {id: pass-2, kind: pass_at_k, parameters: {k: 2}}
    rows:
      - {target: {right: B}, a: {pick: (b), odds: [-3, -1, -2], runs: [1, 0, 0]}, b: {pick: "B. Jet", odds: [1, 1], runs: [true, true]}, c: {pick: Basalt, odds: "[0, 2]", runs: [0, 0, 0]}}
      - {target: {right: 0}, a: {pick: A pebble, odds: [2, 2, 1], runs: [0, 1, 1, 0]}, b: {pick: a, odds: [], runs: [1]}, c: {pick: 0, odds: [0, 1], runs: "[0, 1]"}}
      - {target: {right: [A, C]}, a: {pick: "**C**", odds: [0, 0, 1], runs: [0, 0]}, c: {pick: D, odds: [1, 0, 0], runs: [1, maybe]}}
      - {target: {right: (C)}, a: {pick: 2, odds: [0, 3, 1], runs: [1, 1, 0]}, b: {pick: C, odds: [0, 1, 2], runs: [0, 1, 0]}, c: {pick: "c)", odds: [0, 0, 5], runs: [1, 0]}}
  regression:
    since: 2
    prediction: {grams: {type: number}}
    target: {grams: {type: number}}
    metrics:
      - {id: mae, kind: mae, parameters: {worst: 0}}
      - {id: rmse, kind: rmse, parameters: {worst: 0}}
      - {id: pearson, kind: pearson, parameters: {worst: 0}}
      - {id: spearman, kind: spearman, parameters: {worst: 0}}
    rows:
      - {target: {grams: 1}, a: {grams: 1.5}, b: {grams: "4"}, c: {grams: 1}}
      - {target: {grams: 2.5}, a: {grams: 1.5}, b: {grams: heavy}, c: {grams: 2}}
      - {target: {grams: 2.5}, a: {grams: 3}, b: {grams: -1}, c: {grams: 2}}
      - {target: {grams: 7}, a: {grams: 6.25}, c: {grams: 90}}
      - {target: {grams: -3}, a: {grams: 0}, b: {grams: 2}, c: {grams: -2.5}}
      - {target: {grams: 4}, a: {grams: 4}, b: {grams: 0.1}, c: {grams: 5}}

# Each of the above is scored under each of these. Two rows that follow each other are one `pair`.
settings:
  wrong: {missing: wrong, malformed: wrong, bootstrap: {seed: 3, draws: 100, unit: row, normal: true}}
  skip:
    missing: skip
    malformed: skip
    comparisons: adjacent
    bootstrap: {seed: 4, draws: 101, unit: pair, confidence: 0.8, ships: replicates}
  mixed: {missing: skip, malformed: wrong, comparisons: first, bootstrap: {seed: 5, draws: 100, unit: pair}}
  no-missing: {missing: error, malformed: wrong, bootstrap: {seed: 6, draws: 100, unit: row}}
  no-malformed: {missing: wrong, malformed: error, bootstrap: {seed: 6, draws: 100, unit: row}}

# Files as the reviewers' scripts read them, by the key `id`.
tables:
  csv: "\uFEFFid,answer\r\n7.0,\"grey, wet\"\r\n\r\n 8 ,chalk\r\n"
  preamble: "Scores of a run\nID;answer\nq;1\n"
  tsv: "id\tanswer\nq\t\"a\tb\"\nr\n"
  jsonl: "{\"id\": 7.0, \"answer\": 1}\n\n{\"id\": \"q\"}"
  json: "[{\"id\": \"q\", \"answer\": [1]}]"
  repeated: "id,answer\n7,a\n7.0,b\n"
  ragged: "id,answer\nq,a,b\n"
  twice: "id,answer,Answer\nq,a,b\n"
  keyless: "id,answer\n,a\n"

# Whether a document bears out a claim on this table.
claims:
  table: "name,n\nflint,1040\nchalk,-0.125\njet,0.5\nsand,0.5\n"
  cases:
    thousands: ["counted **1{,}040** stones", &flint {quote: "counted {} stones", values: [{row: {name: Flint}}]}]
    spaced: ["Counted 1 040\nstones", *flint]
    head: ["counted 1040.6 stones", *flint]
    each: ["counted 1040 stones, or counted 1041 stones", *flint]
    unsaid: ["counted none", *flint]
    half: ["fell by –0.13", &chalk {quote: "fell by {}", values: [{row: {name: chalk}}]}]
    past-half: ["fell by -0.124", *chalk]
    unsigned: ["fell by 0.125", *chalk]
    scaled: ["is 50%", {quote: "is {}%", values: [{row: {name: jet}, scale: 100}]}]
    sum: ["is 1040.9", {quote: "is {}", values: [{aggregate: sum}]}]
    mean: ["is 260.2", {quote: "is {}", values: [{aggregate: mean}]}]
    ends: ["-0.1 to 1.04e3 in 4", {quote: "{} to {} in {}", values: [{aggregate: min}, {aggregate: max}, {aggregate: count}]}]
    several: ["is 0.5", {quote: "is {}", values: [{row: {n: "0.5"}}]}]
    first: ["flint wins", {quote: "{} wins", ranking: {}}]
    not-first: ["jet wins", {quote: "{} wins", ranking: {}}]
    last: ["chalk loses", {quote: "{} loses", ranking: {reverse: true}}]
    tie: ["flint beats jet", {quote: "{} beats {}", ranking: {}}]
    among: ["black jet beats chalk", {quote: "{} beats {}", ranking: {among: [jet, chalk], names: {jet: black jet}}}]
    cells: ["| name | n |\n|---|---|\n| flint | 1,040 |\n| jet | *0.50* |", &cells {columns: {n: {row: {name: "{name}"}}}}]
    wrong-cell: ["| name | n |\n|---|---|\n| flint | 1,040 |\n| jet | 0.6 |", *cells]
