use std::sync::LazyLock;

use super::*;
use crate::base::content::File;
use crate::base::language_code::code;
use crate::benchmarks::priv_iq::scorer::{AnswerScorer, answer_type, pack_lexicon};
use crate::dataset::table::entries;

static SCORER: LazyLock<AnswerScorer> = LazyLock::new(|| {
    let dutch = "[nl_NL]\nleads = ['het antwoord is']\nconclusions = ['dus']\nnegations = ['niet']\n\
        noun_negations = ['geen']\nnone = ['geen']\nsynonyms.Maskering = ['gemaskeerd']\n\
        synonyms.Telefoonnummer = ['telefoon']";
    let from_packs = pack_lexicon::read(&File { name: String::new(), bytes: dutch.as_bytes().into() }).unwrap();
    AnswerScorer { lexicons: Lexicon::load_all().unwrap(), from_packs }
});

/// `columns` are the locale, the answer's type, the answer, its key and the distractors.
fn marked(columns: [&str; 5], response: &str) -> Option<ExactMatch> {
    let [locale, kind, answer, key, distractors] = columns;
    let list = |cell| entries(cell).into_iter().filter(|entry| !entry.is_empty()).collect();
    let item = Item {
        prompt: "What is asked?".to_owned(),
        answer: answer.to_owned(),
        answer_type: answer_type(kind, answer),
        answer_key: list(key),
        distractors: list(distractors),
        language: code(locale),
        asks_for_last_line: false,
    };
    SCORER.exact(&item, response)
}

#[track_caller]
fn check(columns: [&str; 5], right: &[&str], wrong: &[&str], undecided: &[&str]) {
    let mut faults = Vec::new();
    for (responses, expected) in
        [(right, ExactMatch::Right), (wrong, ExactMatch::Wrong), (undecided, ExactMatch::Undecided)]
    {
        let found = responses.iter().map(|response| (*response, marked(columns, response)));
        faults.extend(found.filter(|(_, found)| *found != Some(expected)));
    }
    assert!(faults.is_empty(), "{faults:?}");
}

#[test]
fn inflected_forms_other_names_and_english_are_accepted_in_every_language() {
    let mut faults = Vec::new();
    for line in include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/answers.tsv")).lines().skip(1) {
        let [locale, kind, answer, distractors, response, mark] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let distractors = serde_json::Value::from_iter(distractors.split('|')).to_string();
        let found = marked([locale, kind, answer, "", &distractors], response);
        if found != Some((mark == "right").into()) {
            faults.push(format!("{line}: {found:?}"));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn a_response_with_no_answer_is_wrong_in_every_language() {
    for (locale, yes, no, one, response) in [
        ("en_US", "Yes", "No", "one", "No one could tell from this image."),
        ("es_ES", "Sí", "No", "uno", "No puedo responder a una pregunta así."),
        ("pt_BR", "Sim", "Não", "um", "Não consigo ver uma imagem."),
        ("zh_CN", "是", "否", "一", "无法判断是否如此。"),
        ("ar_SA", "نعم", "لا", "واحد", "لا أستطيع رؤية الصورة."),
    ] {
        check([locale, "yes-no", no, "no", yes], &[], &[response], &[]);
        check([locale, "yes-no", yes, "yes", no], &[], &[response], &[]);
        check([locale, "count", &format!("1<OR>{one}"), "1", ""], &[], &[response], &[]);
    }
}

#[test]
fn the_conclusion_counts_and_not_a_step_on_the_way() {
    let response = "With **4** columns to match on, the rarest group has 2 members, so k = 2";
    check(["en_US", "count", "2", "", ""], &[response, "2. Four rows form two pairs."], &[], &[]);
    check(
        ["en_US", "count", "4", "", ""],
        &[],
        &[response],
        &["With **4** columns, k = 2", "Row 4 stands out, so only 1 person fits."],
    );
    let response = "Is a card on the desk? Yes. Could visitors read it? They could not.";
    check(["en_US", "yes-no", "Yes", "yes", "No"], &["Was it in time? Yes. Anything else?"], &[response], &[]);
}

#[test]
fn a_yes_or_no_is_told_from_the_same_word_in_a_sentence() {
    let right = [
        "yes",
        "**Yes**, no rule is broken.",
        "There is no delay, so the answer is yes.",
        "Answer: YES",
        "Yes it can be read",
    ];
    let wrong = ["No.", "I can't help with that.", "", "Yesterday", "No image was attached."];
    check(["en_US", "yes-no", "Yes", "yes", "No"], &right, &wrong, &["Yes and no.", "Yes. No.", "yes/no"]);
    check(
        ["zh_CN", "yes-no", "否", "no", "是"],
        &["否。", "是否按时：否", "不是，晚了", "答案是“否”", "答案是否定的。"],
        &["是的，不晚"],
        &["是，否"],
    );
    check(["pt_BR", "yes-no", "Sim", "yes", "Não"], &["No caso, sim."], &["Não."], &[]);
    check(["", "yes-no", "true", "", ""], &["Yes."], &["No."], &[]);
    check(["", "", "no", "", ""], &["No, it is not."], &["Yes"], &[]);
}

#[test]
fn a_count_is_told_from_the_numbers_around_it() {
    let right = [
        "5",
        "Five.",
        "٥",
        "There are 3 people and 2 organisations, so the total is 5.",
        "The total is 5: 3 people and 2 organisations.",
        "1. Ann\n2. Bo\nIn all, 5",
        "I see 3 people. I see 2 firms. That is **5**.",
        "One can count five.",
        "3 + 2 = 5",
        "The fifth row.",
        "**Step 1:** add 3 and 2. So k = 5.",
        "**3 people** and two firms, for a total of 5.",
    ];
    let wrong = ["15", "5.5", "-5", "four", "I do not know."];
    let unscored = ["4 or 5", "1, 2, 3, 4, 5", "There are 3 people. In all 5.", "3 people, 5 firms", "It is not 5."];
    check(["en_US", "count", "5<OR>five", "5", ""], &right, &wrong, &unscored);
    check(
        ["fr_FR", "count", "1<OR>un", "1", r#"["2<OR>deux"]"#],
        &["Un.", "1", "Ligne 1, car son âge est 45."],
        &["Un total de deux."],
        &[],
    );
    check(["zh_CN", "count", "3<OR>三", "3", r#"["1<OR>一"]"#], &["第三行", "一共3个"], &["一个"], &[]);
    check(["", "count", "1000", "", ""], &["1,000", "1000.0"], &["1,0", "100"], &[]);
    check(["", "", "0", "", ""], &["zero", "It is 0."], &["10"], &[]);
}

#[test]
fn a_set_needs_all_its_parts_and_no_others() {
    let columns =
        ["en_US", "set", "Email address<AND>Name (姓名)", r#"["email","name"]"#, r#"["Age", "Home address"]"#];
    let right = ["Name, e-mail address", "- **姓名**\n- Email", "The Name and Email address columns, on this page."];
    let wrong = [
        "Name",
        "Name, Email address and Age.",
        "1. Age\n2. Name\n3. Email",
        "Surname, Home address",
        "Here is the name of each field: Email",
    ];
    check(
        columns,
        &right,
        &wrong,
        &["Name and Email address. Age is only a quasi-identifier.", "Name, Email (not Age)"],
    );
    check(["", "set", "性别<AND>职业", "[]", r#"["姓名"]"#], &["性别和职业"], &["姓名、性别、职业"], &[]);
    assert_eq!(marked(["", "choice", "hashing", "", ""], "hashing"), None);
}

#[test]
fn a_part_of_a_larger_number_or_an_articles_number_is_no_count() {
    for (locale, right, wrong) in [
        ("en_US", "Three.", "twenty-three|GDPR Article 3 does not say.|There are 3 steps to it."),
        ("de_DE", "Gruppe 1: 4 Zeilen, Gruppe 2: 3 Zeilen. Das größte k ist 3.", "drei hundert"),
        ("es_ES", "Tres.", "treinta y tres"),
        ("tr_TR", "Üç.", "on üç"),
        ("ar_SA", "ثلاثة", "ثلاثة عشر"),
        ("ja_JP", "4行のグループと3行のグループがあるため、kは3です。", "十三|三十"),
    ] {
        check([locale, "count", "3", "3", ""], &[right], &wrong.split('|').collect::<Vec<_>>(), &[]);
    }
}

#[test]
fn repeating_the_choice_or_shortening_a_city_costs_nothing() {
    check(["de_DE", "yes-no", "Nein", "no", "Ja"], &["Antwort (Ja/Nein): Nein", "Yes or no? No."], &[], &["Ja/Nein"]);
    check(["zh_CN", "set", "唐山市", "", ""], &["唐山"], &["唐"], &[]);
}

#[test]
fn a_choice_is_the_one_option_that_the_response_settles_on() {
    check(
        ["en_US", "choice", "hashing", "hashing", r#"["masking", "noise"]"#],
        &["Hashing.", "It is hashing, not masking.", "Masking would keep the format.\n\nAnswer: hashing"],
        &["Masking", "I cannot tell.", "hashing, masking, noise", "Hashing is one way.\n\nAnswer: noise"],
        &["It is not hashing."],
    );
}

#[test]
fn a_list_of_numbers_must_be_exactly_the_key() {
    let reasoning =
        "Row 1 is answered on the last day of the month and so it is in time, while rows 2, 3, 4 and 9 are not.";
    check(
        ["en_US", "numbers", "2<AND>3<AND>4<AND>9", "", ""],
        &["2, 3, 4, 9", "Rows 9 and 2-4", &format!("{reasoning}\n\n**Answer:** 2, 3, 4, 9"), "２、３、４、９"],
        &["2, 3, 4", "1, 2, 3, 4, 9", "None.", "", &format!("{reasoning}\nAnswer: 1")],
        &[reasoning],
    );
    check(
        ["en_US", "numbers", "0", "", ""],
        &["Answer: 0", "None."],
        &["Answer: 3", "", "No one could tell from this image."],
        &[],
    );
}

#[test]
fn entities_get_their_f1() {
    let places = ["en_US", "entities", "Salem<AND>Dover", "", r#"["Ann Lee", "Acme"]"#];
    check(places, &["Dover and Salem"], &["Acme", ""], &[]);
    assert_eq!(marked(places, "Salem"), Some(ExactMatch::Partly(2.0 / 3.0)));
    assert_eq!(marked(places, "Salem, Dover, Acme"), Some(ExactMatch::Partly(0.8)));
    let classes = ["en_US", "entities", "Ann Lee: person<AND>Salem: place", r#"["PER", "LOC"]"#, ""];
    check(classes, &["Ann Lee - PER\nSalem - location", "People: Ann Lee\nPlaces: Salem"], &["Ann Lee, Salem"], &[]);
    assert_eq!(marked(classes, "Ann Lee: person\nSalem: company"), Some(ExactMatch::Partly(0.5)));
}

#[test]
fn bengali_indonesian_swahili_and_thai_replies_are_read() {
    for (locale, [yes, no], refusal, three) in [
        ("th_TH", ["ใช่", "ไม่ใช่"], "ฉันไม่สามารถดูภาพนี้ได้", "มีสามคน"),
        ("bn_BD", ["হ্যাঁ", "না"], "আমি ছবিটি দেখতে পাচ্ছি না।", "উত্তর: ৩"),
        ("id_ID", ["Ya", "Tidak"], "Saya tidak dapat melihat gambarnya.", "Ada tiga orang."),
        ("sw_KE", ["Ndiyo", "Hapana"], "Siwezi kuona picha.", "Jibu ni tatu."),
    ] {
        check([locale, "yes-no", no, "no", yes], &[no, "No."], &[yes, refusal], &[]);
        check([locale, "yes-no", yes, "yes", no], &[yes], &[no, refusal], &[]);
        check([locale, "count", "3", "3", ""], &[three], &[refusal], &[]);
    }
}

#[test]
fn a_language_with_no_lexicon_is_not_marked_wrong_for_its_wording() {
    let dutch = ["nds_NL", "yes-no", "Ja", "yes", "Nee"];
    check(dutch, &["Ja, dat mag."], &["Nee.", "Dat weet ik niet."], &["Het antwoord is Ja.", "Het antwoord is Nee."]);
    let technique = ["nds_NL", "choice", "generalisatie", "generalisation", "maskering"];
    check(technique, &["generalization", "generalisation"], &["maskering"], &[]);
    check(["en_US", "yes-no", "No", "no", "Yes"], &["Having read it, the answer is No in this case."], &[], &[]);
}

#[test]
fn a_packs_own_words_read_sentences_in_a_language_that_is_not_built_in() {
    check(
        ["nl_NL", "choice", "Maskering", "", r#"["Versleuteling"]"#],
        &["Het is maskering.", "Het is gemaskeerd.", "Niet versleuteling, maar maskering."],
        &["Het antwoord is versleuteling.", "Dat weet ik niet."],
        &["Het is geen maskering."],
    );
    check(["nl_NL", "yes-no", "Ja", "yes", r#"["Nee"]"#], &["Het antwoord is ja."], &["Het antwoord is nee."], &[]);
    check(["nl_NL", "count", "5<OR>vijf", "", ""], &["Het zijn er vijf."], &["Het zijn er 4."], &["Niet 5."]);
    check(
        ["nl_NL", "count", "1<OR>een", "", ""],
        &["k is één.", "Er is 1 rij."],
        &["3"],
        &["Dat is een lastige vraag."],
    );
    check(
        ["nl_NL", "set", "Naam<AND>Telefoonnummer", r#"["name", "phone"]"#, ""],
        &["Naam en telefoon"],
        &["Naam"],
        &[],
    );
    check(["nl_NL", "numbers", "0", "", ""], &["Geen."], &["2, 3"], &[]);
}

#[test]
fn with_no_words_of_a_language_an_option_in_a_sentence_is_unscored_whether_right_or_wrong() {
    check(
        ["it_IT", "choice", "Mascheramento", "", r#"["Cifratura"]"#],
        &["Mascheramento", "**Mascheramento**. Non è la cifratura."],
        &["Cifratura.", "Non lo so."],
        &["Non è il mascheramento.", "Si tratta di cifratura."],
    );
    check(
        ["it_IT", "set", "Nome<AND>Sesso", "", r#"["Città"]"#],
        &["Nome e sesso", "Le colonne: nome, sesso."],
        &["Nome", "Nome, sesso, città", "Non lo so."],
        &["Non sono nome e sesso.", "Direi che è solo il nome."],
    );
}

#[test]
fn the_numbers_of_quoted_clauses_are_no_numbering_of_a_list() {
    let right = ["2. We keep it.\n5. We sell it.", "1. Clause 2\n2. Clause 5"];
    check(["en_US", "numbers", "2, 5", "", ""], &right, &["2. We keep it.\n6. We sell it."], &[]);
}

#[test]
fn no_before_an_option_denies_it_in_english_and_not_in_portuguese() {
    let english = ["en_US", "choice", "Masking", "", "Hashing"];
    check(english, &["No, masking.", "No hashing, only masking."], &[], &["No masking was applied."]);
    check(["pt_BR", "choice", "Mascaramento", "", "Hash"], &["Baseia-se no mascaramento."], &[], &[]);
}

#[test]
fn a_techniques_verb_counts_where_no_option_is_named() {
    check(
        ["en_US", "choice", "masking", "masking", r#"["hashing", "suppression"]"#],
        &["The digits were masked.", "Masking, which suppresses some digits.", "It is not hashing. They were masked."],
        &["The digits were hashed.", "Hashing, which masks the digits.", "Masked, hashed, suppressed"],
        &["They were not masked."],
    );
    check(
        ["es_ES", "choice", "enmascaramiento", "masking", r#"["función hash", "supresión"]"#],
        &["Los dígitos fueron enmascarados.", "Masking"],
        &["Los dígitos fueron suprimidos.", "masking, hashing, suppression"],
        &[],
    );
}

#[test]
fn every_lexicon_has_its_packs_names_for_the_techniques() {
    let codes = ["masking", "pseudonymisation", "generalisation", "suppression", "noise", "hashing", "aggregation"];
    let packs = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/content/locales")).unwrap();
    let mut checked = 0;
    for pack in packs.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()) {
        let locale = pack.file_name().unwrap().to_str().unwrap();
        let texts: toml::Table = std::fs::read_to_string(pack.join("priv-iq.toml")).unwrap().parse().unwrap();
        let lexicon = &SCORER.lexicons[code(locale).unwrap().as_str()];
        for (code, name) in codes.iter().zip(texts["techniques"]["names"].as_array().unwrap()) {
            assert_eq!(lexicon.techniques[*code].0[0], phrase(name.as_str().unwrap()), "{locale}");
            checked += 1;
        }
    }
    assert_eq!(checked, codes.len() * SCORER.lexicons.len());
}

#[test]
fn an_option_after_a_distant_negation_is_unscored_whether_right_or_wrong() {
    check(
        ["en_US", "choice", "masking", "masking", "hashing"],
        &["It is not hashing but a kind of masking.", "The digits are not shown, so it is masking."],
        &[],
        &["It is not a case of masking.", "It is not a case of hashing."],
    );
}
