"""`anonymize: true`: what the gate would find gives way to placeholders, in the staged copy."""

from packager.anonymize.anonymizer import Anonymizer, anonymizer_for

__all__ = ["Anonymizer", "anonymizer_for"]
