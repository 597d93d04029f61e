"""The one sequence reader: FASTA, FASTQ, GenBank, EMBL, Swiss-Prot and plain text.

The content decides the format, not the file's name. Biopython parses all but plain text.
"""

import io
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, NamedTuple

from compopt_gui.contract.errors import InputError, check_limit
from compopt_gui.contract.wording import shorten
from compopt_gui.formats.inputs import TableOptions
from compopt_gui.formats.source import Source, lines_in
from compopt_gui.formats.table_reader import read_table

Alphabet = Literal["dna", "rna", "protein"]
SEQUENCE_SUFFIXES = (
    *(".fasta", ".fa", ".fna", ".faa", ".fas", ".fsa", ".ffn", ".pep", ".seq", ".fastq", ".fq"),
    *(".gb", ".gbk", ".genbank", ".embl", ".swiss", ".pir", ".aln", ".sto"),
)

MOST_RECORDS = 5_000_000
_OPENINGS = {  # Biopython's name for a format, and a line that only it begins with
    "pir": r">(?:P1|F1|D[13LC]|R[LC]|N[13]);",
    "fasta": r"[ \t]*>",
    "fastq": r"@",
    "genbank": r"LOCUS {2}",
    "swiss": r"ID {3}.* AA\. *$",
    "embl": r"ID {3}",
    "clustal": r"CLUSTAL",
    "stockholm": r"# STOCKHOLM",
}
_OPENING = re.compile("|".join(f"^(?P<{k}>{v})" for k, v in _OPENINGS.items()), re.MULTILINE)
_COMMENT = re.compile(r"^[ \t]*[;#].*|^[ \t\ufeff]+(?=>)", re.MULTILINE)
# Blanks, position numbers, the ends of a strand, PIR's punctuation and a closing stop.
_POSITION = r"(?<![A-Za-z0-9])[0-9]+(?![0-9'′’])"
_FILLER = re.compile(_POSITION + r"|[35]['′’]|[\s/\u200b\ufeff]+|\*\s*\Z")
_TABULAR = re.compile(r"[0-9][\s,;.]+-?[0-9]+(?![0-9'′’])")  # two numbers in a row
_AMINO_ACIDS = "Ala|Arg|Asn|Asp|Cys|Gln|Glu|Gly|His|Ile|Leu|Lys|Met|Phe|Pro|Ser|Thr|Trp|Tyr|Val"
_THREE_LETTER = re.compile(rf"\s*(?:(?:{_AMINO_ACIDS})[-\s]*){{2}}")
_NO_NAME = re.compile("[ACGTU]{6,}|[acgtu]{6,}|[A-Z]{25,}")
_STRANGER = re.compile(r"[^A-Za-z*.~-]")
_NO_GAPS, _DASHES = str.maketrans("", "", "-.~"), str.maketrans(".~", "--")
_HEADINGS = ("sequence", "sequences", "seq")
_HEADED = re.compile(r'(?i)[\t,;|] *"?seq(uences?)?"? *[\t,;|\n]|(^|\n)"?seq(uences?)?"? *[\t,;|]')
_CELL = re.compile(r'"[^"]*"|[^\t,;]+')
_NAME_WORDS = {"name", "id", "accession", "entry", "gene", "label"}
_CODES = b"ACGTUNRYSWKMBDHVX"


class Entry(NamedTuple):
    """A named sequence. Its letters keep their case, which marks soft-masked stretches."""

    name: str
    letters: str  # A to Z, a to z and "*"; also "-" where gaps were asked for
    description: str = ""


def read_sequences(source: Source, *, gaps: bool = False, wrapped: bool = False) -> list[Entry]:
    """Every record of a file; there is at least one, though a record may have no letters.

    Plain text has a sequence on each line, or with `wrapped` one sequence in all.
    """
    opening = _OPENING.search(source.text)
    if opening is None and is_tabulated(source):
        records = _tabulated(source)
    elif opening is None:
        records = _plain(source, wrapped=wrapped)
    elif opening.lastgroup == "fasta":
        records = _fasta(source, opening.start())
    else:
        records = _annotated(source, str(opening.lastgroup), opening.start())
    entries: list[Entry] = []
    for title, text in records:
        name, *description = title.lstrip(">").split(None, 1) or [f"seq{len(entries) + 1}"]
        try:
            entries.append(Entry(name, clean(text, name, gaps=gaps), "".join(description).strip()))
        except InputError as error:
            raise source.error(str(error), _line_of(source.text, text)) from None
    if not any(entry.letters for entry in entries):
        raise source.error("There is no sequence in it.")
    return entries


def is_plain(source: Source) -> bool:
    """Whether a file is in none of the formats that name their records."""
    return _OPENING.search(source.text) is None and not is_tabulated(source)


def is_tabulated(source: Source) -> bool:
    """Whether a file is a table that has a column headed "sequence"."""
    return _HEADED.search(source.text, 0, 5000) is not None


def from_strings(data: Any, *, gaps: bool = False) -> list[Entry]:
    """In-memory sequences: strings or Biopython objects, in a list or in a dict by name."""
    if isinstance(data, str | bytes) or not isinstance(data, Iterable):
        raise InputError("Give the sequences as a list of strings.")
    named = data.items() if isinstance(data, Mapping) else ((None, item) for item in data)
    entries: list[Entry] = []
    for key, item in named:
        name = str(getattr(item, "id", f"seq{len(entries) + 1}") if key is None else key)
        letters = getattr(item, "seq", item)
        if not isinstance(letters, str) and not hasattr(letters, "reverse_complement"):
            raise InputError(f"{shorten(name)} must be a string, not {type(item).__name__}.")
        entries.append(Entry(name, clean(str(letters), name, gaps=gaps)))
    return entries


def clean(text: str, name: str, *, gaps: bool = False) -> str:
    """The letters of a sequence as it was typed or laid out."""
    if _THREE_LETTER.match(text):
        raise InputError(f"{shorten(name)} has three-letter codes. Write MKV for MetLysVal.")
    if text.isascii() and text.encode().isalpha():  # far quicker than str.isalpha
        return text
    letters = _FILLER.sub("", text)
    if stranger := _STRANGER.search(letters):
        raise InputError(
            f"{shorten(name)} has {stranger.group()!r} at position {stranger.start() + 1:,}, "
            "which stands for no nucleotide or amino acid."
        )
    return letters.translate(_DASHES if gaps else _NO_GAPS)


def alphabet_of(sequences: Iterable[str]) -> Alphabet:
    """Nucleotides if all letters are IUPAC codes, and over half are A, C, G, T, U or N.

    From 40 letters on it takes three quarters, since those five make up 30% of a protein.
    """
    letters = "".join(sequences).encode().upper().replace(b"-", b"")
    if any(letter in letters for letter in b"EFILPQ"):
        return "protein"
    vague = letters.translate(None, b"ACGTUN")
    allowed = len(letters) / (2 if len(letters) < 40 else 4)
    if vague.translate(None, _CODES) or len(vague) - vague.count(b"X") >= max(allowed, 1):
        return "protein"
    return "rna" if b"U" in letters and letters.count(b"U") > letters.count(b"T") else "dna"


def _fasta(source: Source, start: int) -> Iterator[tuple[str, str]]:
    from Bio.SeqIO.FastaIO import SimpleFastaParser

    for number, line in enumerate(source.text[:start].split("\n"), 1):
        if re.fullmatch(r"[A-Z]{12,}|[acgtun]{12,}", line.strip()):
            raise source.error("These letters need a line such as >name above them.", number)
    _, newline, last = source.text[-300:].rstrip().rpartition("\n")
    if newline and re.match("[A-Z][a-z]+ [A-Za-z]", last) and _wordlike(last.split()):
        cause = f"{shorten(last)!r} looks like a note. Put ; before it, or take it out."
        raise source.error(cause, source.text.rstrip().count("\n") + 1)
    text = source.text[start:]
    check_limit(text.count("\n>") + 1, MOST_RECORDS, f"sequences in {source.name}")
    if any(mark in text for mark in (";", "#", " >", "\t>", "\ufeff")):
        text = _COMMENT.sub("", text)
    records = list(SimpleFastaParser(filter(None, lines_in(text))))
    if any(re.search("[0-9]", letters) for _, letters in records if not letters.encode().isalpha()):
        # Biopython drops blanks, and so would join a position to the letters before it.
        text = re.sub(f"(^>.*)|{_POSITION}", r"\1", text, flags=re.MULTILINE)
        records = list(SimpleFastaParser(filter(None, lines_in(text))))
    yield from records


def _annotated(source: Source, kind: str, start: int) -> Iterator[tuple[str, str]]:
    from Bio import SeqIO
    from Bio.SeqIO.QualityIO import FastqGeneralIterator

    text = source.text[start:]
    if kind == "clustal":  # Biopython wants a conservation line's trailing blanks
        text = re.sub(r"(?m)^[ \t][ \t*:.]*$", "", text)
    stream = io.StringIO(text.rstrip() + "\n")
    try:
        if kind == "fastq":
            records = [(title, letters) for title, letters, _ in FastqGeneralIterator(stream)]
        else:
            with warnings.catch_warnings(record=True) as complaints:
                warnings.simplefilter("always")
                records = [
                    (f"{r.id} {r.description.removeprefix(r.id)}", str(r.seq))
                    for r in SeqIO.parse(stream, kind)
                ]
            for complaint in map(str, (one.message for one in complaints)):
                if complaint.startswith(("Premature end", "Expected sequence length")):
                    raise ValueError(complaint)
    except Exception as error:  # Biopython's parsers fail in many ways, asserts among them
        cause = shorten(" ".join(str(error).split()), 120) or "it is malformed"
        raise source.error(f"It cannot be read as {kind.upper()}: {cause}") from error
    yield from records


def _tabulated(source: Source) -> Iterator[tuple[str, str]]:
    heading = _HEADED.search(source.text)
    assert heading is not None
    start = source.text.rfind("\n", 0, heading.end() - 1) + 1
    untitled = "\n" * source.text.count("\n", 0, start) + source.text[start:]
    table = read_table(Source.typed(untitled, source.name), TableOptions(header=True))
    column = [c for c, title in enumerate(table.titles) if title.lower() in _HEADINGS]
    if not column:
        raise source.error("There is no sequence in it.")
    others = [c for c in range(table.width) if c != column[0]]
    others = [c for c in others if table.has_text(c) or table.words(c) & _NAME_WORDS]
    others.sort(key=lambda c: not table.words(c) & _NAME_WORDS)
    names = table.texts(others[0]) if others else ("",) * table.height
    for name, letters in zip(names, table.texts(column[0]), strict=True):
        yield "_".join(name.split()), letters


def _plain(source: Source, *, wrapped: bool) -> Iterator[tuple[str, str]]:
    text = _COMMENT.sub("", source.text)
    lines = [(n, line) for n, line in enumerate(text.split("\n"), 1) if re.search("[A-Za-z]", line)]
    if len(lines) > 1 and _is_title(title := lines[0][1].strip(), lines[1][1]):
        cause = f"{shorten(title)!r} looks like a name. Put > before each name, as in FASTA."
        raise source.error(cause, lines[0][0])
    if wrapped:
        yield "", text
        return
    for number, line in lines:
        cells = [cell for cell in (found.strip(' "') for found in _CELL.findall(line)) if cell]
        blocks = re.findall(r"[A-Za-z]\S*", cells[-1]) or [""] * 3
        side_by_side = len(cells) > 2 or (len(cells) == 2 and _NO_NAME.fullmatch(cells[0]))
        if side_by_side or _wordlike(blocks) or _TABULAR.search(line):
            raise source.error(
                "Expected FASTA, or one sequence on each line, perhaps after a name and a tab.",
                number,
            )
        name = "_".join(cells[0].split()) if len(cells) == 2 else ""
        if cells[-1].lower() not in _HEADINGS:
            yield name, cells[-1]


def _is_title(line: str, following: str) -> bool:
    """Whether a first line is in words, and unlike the letters under it in case or alphabet."""
    if re.search(r"[\t,;]", line) or line.strip('"').lower() in _HEADINGS:
        return False
    own, below = (re.sub("[^A-Za-z]", "", one) for one in (line, following))
    foreign = len(re.sub("(?i)[ACGTUN]", "", own)) >= len(own) / 3
    unlike = (below.isupper() and not own.isupper()) or re.fullmatch("(?i)[ACGTUN]{7,}", below)
    return bool(foreign and unlike and (len(own) < len(below) or _wordlike(line.split())))


def _wordlike(blocks: list[str]) -> bool:
    """Whether these are words, or a name and a sequence, rather than codons or tens of letters."""
    sizes = [len(block) for block in blocks]
    return len(sizes) > 1 and (sizes[-1] > sizes[0] or set(sizes[:-1]) not in ({1}, {3}, {10}))


def _line_of(whole: str, record: str) -> int | None:
    """The first line, titles and comments apart, that has the record's stray character."""
    stranger = _STRANGER.search(_FILLER.sub("", record))
    found = stranger and re.search(rf"^(?![>;#@]).*{re.escape(stranger[0])}", whole, re.MULTILINE)
    return whole.count("\n", 0, found.start()) + 1 if found else None
