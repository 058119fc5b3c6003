"""Labels as people type them, and telling a corrected prediction from an untouched one."""

import zlib
from functools import lru_cache

from classifier.tasks import CLASSES, Task
from repweb.imports.reading.layouts import fold

ANALYST = "analyst"

# One entry for each class, in the order of CLASSES.
_SPELLINGS = {
    Task.RELEVANCE: (
        "relevant yes y true 1 1.0 x sí oui ja relacionado relacionada relevante verdadero",
        "irrelevant not-related non-related not-relevant no n false 0 0.0 non nein no-relacionado "
        "no-relacionada irrelevante no-relevante falso",
    ),
    Task.DIMENSION: (
        "products-and-services product-and-service product-service products-service "
        "product-services product-and-services products product services service p&s "
        "productos-y-servicios productos-servicios productos producto servicios servicio oferta "
        "produits-et-services",
        "innovations innovative innovación",
        "work workplace-environment working-conditions employer trabajo lugar-de-trabajo "
        "entorno-laboral entorno-de-trabajo ambiente-laboral laboral",
        "corporate-citizenship csr social-responsibility ciudadanía rsc responsabilidad-social",
        "corporate-governance conduct gobernanza gobierno gobierno-corporativo gouvernance",
        "leader liderazgo",
        "financial-performance financial finance results rendimiento desempeño resultados finanzas",
        "none undefined no-dim without-dimension ninguna ninguno sin-dimensión",
    ),
    Task.POLARITY: (
        "pos good favourable favorable positivo positiva positif positiv",
        "neu neut neutro neutra neutre",
        "neg bad unfavourable unfavorable negativo negativa négatif negativ",
    ),
}
_LABELS = {
    task: {
        fold(spelling): label
        for label, spellings in zip(CLASSES[task], _SPELLINGS[task], strict=True)
        for spelling in (label, *spellings.split())
    }
    for task in Task
}


def read_label(task: Task, typed: str) -> str | None:
    return None if typed == "-1" or len(typed) > 60 else _LABELS[task].get(fold(typed))


@lru_cache(maxsize=16384)
def _stamp(task: Task, label: str, thousandths: int) -> str:
    check = zlib.crc32(f"{task} {label} {thousandths}".encode()) % 99_999 + 1
    return f"0.{thousandths:03d}{check:05d}"


def stamped_confidence(task: Task, label: str, confidence: float) -> str:
    """A confidence to three decimals, then five check digits that depend on the label.

    The sheet itself then shows which predictions were changed after the export. That needs no
    extra column and no memory of the export, so it holds after a retrain and elsewhere.
    """
    return _stamp(task, label, min(int(confidence * 1000), 999))


@lru_cache(maxsize=32768)
def exported_label(task: Task, confidence: str) -> str | None:
    """The label that stood beside this confidence in an export, if its check digits survive."""
    try:
        number = float(confidence.replace(",", "."))
    except ValueError:
        return None
    digits = f"{number:.8f}"
    if not 0 < number < 0.999999995 or abs(float(digits) - number) > 1e-12:
        return None
    thousandths = int(digits[2:5])
    return next((name for name in CLASSES[task] if _stamp(task, name, thousandths) == digits), None)
