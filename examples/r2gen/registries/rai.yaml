limitations: All studies are invented, so they say nothing about any patient or model.
biases: The reports come from one sentence pattern and eight findings.
personal_sensitive_information: None. The ids were drawn at random.
use_cases: Seeing how rows and their pictures are withheld from an annotation file.
social_impact: None is expected from invented data.
has_synthetic_data: true
derived_from: []
generated_by:
  - name: Inventing studies
    type: collection
    description: A seeded program drew the ids, the reports and the pictures.
    agents: [{name: Seeded generator, type: software}]
