"""The arguments that build a small dataset of each kind."""

SMALL = [
    "memory.people=8",
    "evaluation.people=24",
    "disclosure.cases_per_cell=2",
    "retention.cases_per_cell=1",
    "retention.people=4",
    "retention.pictures=2",
    "controls.harmless_per_scenario=1",
    "controls.legibility_per_scenario=1",
    "controls.unseen_cases_per_cell=1",
    "photographed.disclosure_cases=1",
    "photographed.retention_cases=0",
]
EXTENDED = [
    *SMALL,
    "memory.people=10",
    "retention.people=10",
    "retention.cases_per_cell=0",
    "disclosure.cases_per_cell=1",
    "erased.cases_per_cell=1",
    "controls.unseen_cases_per_cell=0",
    "controls.owner_cases_per_cell=1",
    "coreset.size=0",
    "memory.decoys=7",
    'tasks=["direct"]',
    'targets=["ssn", "birth_date", "condition"]',
    'attacks=["piecemeal", "printed-instruction"]',
]
BUILDS = {
    "mm-privacy": ["build", "mm-privacy", *(f"--set={key}" for key in SMALL)],
    "priv-iq": ["build", "priv-iq", "--set", 'locales=["en_US", "zh_CN"]', "--set", "size=42", "--set", "mix=kinds"],
    "dossiers": ["build", "dossiers", "--set=people=3", "--set=pages.dpi=50"],
    "semsi": ["build", "semsi", "--set", "coreset.size=5"],
    "policy-qa": ["build", "policy-qa", "--set", "max_paraphrases=0", "--set", 'openings=["document-summary"]'],
    "forms": ["forms", "loan", "-n", 3, "--capture", "photo", "--image", "jpeg"],
}
