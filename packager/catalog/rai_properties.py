"""Each Responsible AI and provenance key: where rai.yaml holds it, its heading, and what a good answer says."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Property:
    key: str
    attribute: str
    """Its key in rai.yaml."""
    heading: str
    hint: str
    prose: bool = False
    """Reviewers expect reasons here, so a bare "None" is no answer."""
    many: bool = False
    """Both RAI 1.0 and mlcroissant take a list here; elsewhere several answers are joined."""


PROPERTIES = (
    Property(
        "rai:dataUseCases", "use_cases", "Intended uses",
        "A good one says what the data measures, which uses have evidence behind them, and which have none.",
        prose=True, many=True,
    ),
    Property(
        "rai:dataLimitations", "limitations", "Limitations",
        "A good one says what the data does not cover, where its quality is weak, and which uses you discourage.",
        prose=True, many=True,
    ),
    Property(
        "rai:dataBiases", "biases", "Biases",
        "A good one names the skew that sources, selection or labelling bring, and who is under-represented.",
        prose=True, many=True,
    ),
    Property(
        "rai:personalSensitiveInformation", "personal_sensitive_information", "Personal and sensitive information",
        "A good one lists the sensitive attributes present and how they were handled, or says why there are none.",
        prose=True, many=True,
    ),
    Property(
        "rai:dataSocialImpact", "social_impact", "Social impact",
        "A good one names the likely benefits and harms, who bears them, and what you did to lessen the harms.",
        prose=True,
    ),
    Property(
        "rai:hasSyntheticData", "has_synthetic_data", "Synthetic data",
        "Write true if a model or a program generated any content, and say how among the activities; else false.",
    ),
    Property(
        "prov:wasDerivedFrom", "derived_from", "Sources",
        "A good one gives each upstream dataset's name, address and licence. For original data, write "
        "`derived_from: []` in rai.yaml.",
    ),
    Property(
        "prov:wasGeneratedBy", "generated_by", "How the data was made",
        "A good one lists the steps of collection, preprocessing and annotation, and who or what did each.",
    ),
    Property(
        "rai:dataCollection", "collection", "Collection",
        "A good one says where the data came from, how it was chosen and under what consent.",
    ),
    Property(
        "rai:dataCollectionType", "collection_type", "Kind of collection",
        "A good one names the kind, such as Surveys, Experiments, Web Scraping or Secondary Data analysis.",
        many=True,
    ),
    Property(
        "rai:dataCollectionTimeframe", "collection_timeframe", "Period of collection",
        "A good one gives the first and the last day of collection.",
        many=True,
    ),
    Property(
        "rai:dataCollectionRawData", "collection_raw_data", "Raw data",
        "A good one says what the data was before any processing.",
    ),
    Property(
        "rai:dataCollectionMissingData", "collection_missing_data", "Missing data",
        "A good one says which values are missing, how many, and why.",
    ),
    Property(
        "rai:dataImputationProtocol", "imputation_protocol", "Imputation",
        "A good one says which missing values were filled in, and by what method.",
    ),
    Property(
        "rai:dataPreprocessingProtocol", "preprocessing_protocol", "Preprocessing",
        "A good one lists the steps of cleaning and filtering, in order.",
        many=True,
    ),
    Property(
        "rai:dataManipulationProtocol", "manipulation_protocol", "Changes to the data",
        "A good one says how values were changed after collection, and why.",
    ),
    Property(
        "rai:dataAnnotationProtocol", "annotation_protocol", "Annotation",
        "A good one gives the labelling task, the instructions and who or what did it.",
    ),
    Property(
        "rai:dataAnnotationPlatform", "annotation_platform", "Annotation platform",
        "A good one names the tool or service in which the labels were made.",
        many=True,
    ),
    Property(
        "rai:dataAnnotationAnalysis", "annotation_analysis", "Analysis of the annotations",
        "A good one says how agreement was measured, what it was, and how disagreement was settled.",
        many=True,
    ),
    Property(
        "rai:annotationsPerItem", "annotations_per_item", "Annotations per item",
        "A good one gives the number of labels that each item got.",
    ),
    Property(
        "rai:annotatorDemographics", "annotator_demographics", "Annotators",
        "A good one describes those who labelled as groups: their expertise, language and region.",
        many=True,
    ),
    Property(
        "rai:machineAnnotationTools", "machine_annotation_tools", "Machine annotation",
        "A good one names each model or program that made labels, with its version.",
        many=True,
    ),
    Property(
        "rai:dataReleaseMaintenancePlan", "maintenance_plan", "Maintenance",
        "A good one says who corrects the data, how versions are announced, and for how long.",
    ),
    Property(
        "usageInfo", "usage_info", "Conditions of use",
        "A good one names each condition beyond the licence, best as a Data Use Ontology term.",
    ),
)  # fmt: skip
