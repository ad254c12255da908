"""The signs that the model knows. Those that speak against a finding have words for the reader."""

SUPPORTING = (
    "written before",
    "real example",
    "real plan",
    "real flow",
    "real legacy",
    "real procedure",
    "full path",
    "pointer",
)

REASONS = {
    # History
    "written ahead": "the line is older than what it names, so it may be a plan or mean something else",
    "early and vague": "the line is older than what it names, so it may be a plan or mean something else",
    "written kept": "the line was reworded after that and kept the name",
    "written with": "the same commit wrote the line",
    "written after": "the line was written after that",
    "written long after": "the document was begun long after that",
    "late and vague": "the line was written when it was gone, and the name may mean something else",
    "late warning": "the line was written when it was gone, and may warn against it",
    "late change": "the line was written when it was gone, and may tell of that change",
    "no commit": "no commit shows that it was ever so",
    # The document
    "record": "the note reads as a record of its time",
    "work paper": "the document looks like a plan, task or report",
    "procedure": "a skill or command may name what it makes, or what other projects have",
    "vague in procedure": "a skill or command may name what it makes, or what other projects have",
    # The form of the reference
    "lone name": "a name without a folder may mean another file",
    "pattern": "a pattern may describe files yet to come",
    "plain words": "words with a slash may be no path",
    "short name": "so short a name may be another program's",
    "sample code": "sample code may make up its names",
    # Its neighbours
    "neighbours astray": "few of the document's references fit this checkout",
    "told gone": "the document says that it is gone",
    "successor nearby": "the new name stands close by",
    # The wording
    "gone": "the sentence may tell of a removal or a move",
    "arrow": "an arrow leads from it to another name",
    "negated": "the sentence may say that there is none, or forbid it",
    "planned": "it may be yet to come",
    "invented": "it may be a made-up example",
    "instance": "it is given as an example",
    "transient": "it may be generated, optional or temporary",
    "foreign": "it may belong to another project",
    "elsewhere": "the sentence may tell of another project",
    "past": "the sentence may tell of the past",
    "dated nearby": "the paragraph opens with a day, commit or pull request",
    "dated": "the sentence names a day, commit or pull request",
    "worked": "the sentence reports work that was done",
    "change nearby": "the paragraph may tell of the past",
    "warning nearby": "the paragraph warns against something",
    "under gone": "its heading or lead-in tells of what is old or removed",
    "under plan": "its heading or lead-in tells of a plan",
    "under log": "its heading or lead-in tells of past work",
    "under sample": "its heading or lead-in announces examples",
    "under bad": "it is shown as what not to do",
}
