//! Which value `template import` gives each field, and when it gives none.

use serde_json::{Value, json};

use crate::pdf::{Page, labelled_form, pdf};
use crate::scratch::Scratch;
use crate::server::{Server, says};

struct Import {
    /// Each field from the top down, such as `mother:{national_id}[1-3]`. One with no value is `""`.
    fields: Vec<String>,
    template: String,
    said: String,
}

fn import_in(scratch: &Scratch, form: &str, flags: &str) -> Import {
    scratch.write("form.pdf", form);
    let said = scratch.ok(&format!("template import form.pdf --out mine {flags}")).stderr;
    let template = scratch.read("mine/template.toml");
    std::fs::remove_dir_all(scratch.path("mine")).unwrap();
    let describe = |field: &Value| {
        let key = |key: &str, before: &str, after: &str| {
            field[key].as_str().map(|text| format!("{before}{text}{after}")).unwrap_or_default()
        };
        let value = if field["signature"] == true { "signature".to_owned() } else { key("value", "", "") };
        let part = field["part"].as_array().map(|part| format!("[{}-{}]", part[0], part[1])).unwrap_or_default();
        [key("whose", "", ":"), value, key("tick", "", ""), key("date", "@", ""), key("piece", "#", ""), part].concat()
    };
    let parsed: Value = toml::from_str(&template).unwrap();
    Import { fields: parsed["page"][0]["field"].as_array().unwrap().iter().map(describe).collect(), template, said }
}

fn import(page: Page) -> Import {
    import_in(&Scratch::new(), &pdf(&[page], "", ""), "")
}

fn import_labels(labels: &[&str]) -> Import {
    import_in(&Scratch::new(), &labelled_form(labels), "")
}

fn tooltip(text: &str) -> String {
    format!("/FT/Tx/T(f)/TU({text})")
}

#[test]
fn the_text_under_one_box_may_be_the_label_of_the_next() {
    let comb = "/FT/Tx/MaxLen 9/Ff 16777216";
    let page = Page::default()
        .print(40, 48, 8, "Permit card #")
        .widget(40, 52, 180, &format!("{comb}/T(Permit card)"))
        .print(40, 76, 9, "What is your Social Security Number?")
        .widget(40, 122, 180, &format!("{comb}/T(Social Security Number)"));
    assert_eq!(import(page).fields, ["", "{national_id}[1-9]"]);
}

#[test]
fn evidence_that_disagrees_leaves_the_field_empty_with_its_candidates() {
    let page = Page::default().print(20, 38, 8, "Telephone").widget(20, 40, 200, &tooltip("E-mail address"));
    let Import { fields, template, .. } = import(page);
    assert_eq!(fields, [""]);
    let comments = "# Left empty: the evidence disagrees.\n# Candidate: {phone}, from the printed label\n\
                    # Candidate: {email}, from the tooltip\n";
    assert!(template.contains(comments), "{template}");
}

#[test]
fn a_label_that_only_resembles_a_value_gets_none() {
    let labels =
        ["Name of vessel", "Social security benefits", "Phone type", "School phone", "Former name", "City of birth"];
    assert_eq!(import_labels(&labels).fields, [""; 6]);
}

#[test]
fn a_signature_is_whole_and_its_date_is_a_date() {
    let page = Page::default()
        .widget(30, 80, 220, &(tooltip("Your Signature. Signature of member.") + "/MaxLen 1"))
        .widget(260, 80, 125, &tooltip("Your Signature. Date of Signature. Use month, day and year."));
    assert_eq!(import(page).fields, ["signature", "{form.signed_on}@%m/%d/%Y"]);
}

#[test]
fn a_check_box_takes_the_label_on_the_side_that_its_row_uses() {
    let over_a_glyph = |page: Page, (x, label)| page.print(x + 2, 50, 9, "o").check(x, 40, label);
    let page = [(30, "U.S. Citizen"), (103, "Non-U.S. Citizen")].into_iter().fold(Page::default(), over_a_glyph);
    let after = |page: Page, (x, label)| page.print(x, 110, 8, label).widget(x + 30, 100, 12, "/FT/Btn/T(c)");
    let page = [(30, "Male"), (80, "Female")].into_iter().fold(page, after);
    assert_eq!(import(page).fields, ["citizenship=citizen", "", "sex=male", "sex=female"]);
}

#[test]
fn a_date_is_split_by_the_words_over_its_boxes() {
    let page = Page::default()
        .print(40, 70, 8, "DATE OF BIRTH")
        .under("Day", 40, 82, 40)
        .under("Month", 82, 82, 40)
        .print(124, 80, 7, "Year")
        .widget(124, 82, 40, "/FT/Tx/T(f)/MaxLen 2");
    assert_eq!(import(page).fields, ["{birth_date}@%d", "{birth_date}@%m", "{birth_date}@%y"]);
}

#[test]
fn the_last_four_digits_go_into_four_cells() {
    let page = Page::default().print(40, 70, 9, "Only the last 4 digits of your Social Security Number:");
    let cell = |page: Page, at: u32| page.widget(120 + 21 * at, 84, 16, &tooltip("Social Security Number"));
    let fields = import((0..4).fold(page.print(60, 95, 9, "x x x - x x -"), cell)).fields;
    assert_eq!(fields, [6, 7, 8, 9].map(|at| format!("{{national_id}}[{at}-{at}]")));
}

#[test]
fn each_parent_is_a_person_and_a_closed_part_names_nobody() {
    let page = Page::default()
        .widget(20, 20, 150, &tooltip("Start of office use only part. End of office use only part. 4. Date of Birth"))
        .under("Father's first name", 20, 70, 150)
        .under("Applicant's mother's phone", 200, 70, 150)
        .widget(20, 120, 150, "/FT/Tx/T(Parent 1 Last Name)")
        .check(200, 120, "M")
        .check(240, 120, "F")
        .widget(20, 170, 150, "/FT/Tx/T(Parent 2 Last Name)");
    let expected = [
        "{birth_date}",
        "father:{given_name}",
        "mother:{phone}",
        "parent:{family_name}",
        "parent:sex=male",
        "parent:sex=female",
        "parent-2:{family_name}",
    ];
    assert_eq!(import(page).fields, expected);
}

#[test]
fn a_heading_holds_as_far_as_the_next_one_and_only_in_its_column() {
    let page = Page::default()
        .print(40, 30, 11, "Third Party Designee")
        .under("Name", 40, 54, 170)
        .under("Phone no.", 220, 54, 140)
        .print(40, 130, 11, "Sign Here")
        .under("Phone no.", 40, 154, 140);
    assert_eq!(import(page).fields, ["designee:{name}", "designee:{phone}", "{phone}"]);
    let column = |page: Page, (x, heading)| {
        page.print(x, 30, 11, heading).under("Surname", x, 54, 160).under("Phone", x, 84, 160)
    };
    let page = [(20, "Spouse"), (210, "Applicant")].into_iter().fold(Page::default(), column);
    assert_eq!(import(page).fields, ["spouse:{family_name}", "{family_name}", "spouse:{phone}", "{phone}"]);
}

#[test]
fn a_forms_title_says_nothing_of_whose_its_fields_are() {
    let page = Page::default().print(20, 24, 16, "Employment Application").under("Name", 20, 54, 200);
    assert_eq!(import(page).fields, ["{name}"]);
}

#[test]
fn what_follows_another_persons_name_is_not_taken_for_the_applicants() {
    let Import { fields, template, .. } = import_labels(&["Your name", "Guardian's name", "Phone"]);
    assert_eq!(fields, ["{name}", "parent:{name}", ""]);
    assert!(template.contains("not clear whose it is.\n# Candidate: {phone}"), "{template}");
}

#[test]
fn forms_in_four_languages_are_read_and_their_locale_is_suggested() {
    let forms = [
        ("de_DE", ["Name", "Vorname", "Früherer Name (Geburtsname)", "Geburtsdatum", "PLZ", "Telefon der Mutter"]),
        ("fr_FR", ["Nom", "Prénom(s)", "Lieu de naissance", "Né(e) le", "Code postal", "Téléphone de la mère"]),
        ("es_ES", ["Apellidos", "Nombre", "Domicilio anterior", "Fecha de nacimiento", "C.P.", "Teléfono de la madre"]),
        ("pt_BR", ["Sobrenome", "Nome", "Naturalidade", "Data de nascimento", "CEP", "Telefone da mãe"]),
    ];
    for (locale, labels) in forms {
        let Import { fields, said, .. } = import_labels(&labels);
        let born = if locale == "de_DE" { "{birth_date}@%d.%m.%Y" } else { "{birth_date}@%d/%m/%Y" };
        assert_eq!(fields, ["{family_name}", "{given_name}", "", born, "{postcode}", "mother:{phone}"], "{locale}");
        assert!(said.contains(&format!("--locale {locale}")), "{said}");
    }
}

#[test]
fn a_street_and_its_number_may_have_a_box_each() {
    let page = Page::default().under("Straße", 20, 40, 200).under("Nr.", 230, 40, 40).under("PLZ, Ort", 20, 70, 200);
    assert_eq!(import(page).fields, ["{street}#street-name", "{street}#house-number", "{postcode} {city}"]);
}

#[test]
fn a_language_with_no_vocabulary_is_named_and_a_pack_can_supply_one() {
    let advice = "Il sottoscritto dichiara che le informazioni sono vere e complete";
    let page = (0..4).fold(Page::default(), |page, line| page.print(20, 200 + 12 * line, 8, advice));
    let (scratch, form) = (Scratch::new(), pdf(&[page.under("Cognome", 20, 40, 200)], "", ""));
    let Import { fields, said, .. } = import_in(&scratch, &form, "");
    assert!(fields == [""] && said.contains("no vocabulary for the form's language (it)"), "{said}");

    scratch.ok("locale new es_ES --out pack");
    scratch.write("pack/fields.toml", "[terms]\n\"last name\" = 'cognome'");
    assert_eq!(import_in(&scratch, &form, "--locale pack").fields, ["{family_name}"]);
    scratch.write("pack/fields.toml", "[terms]\nname = '(nome'");
    scratch.refuses("template import form.pdf --out mine --locale pack", &["fields.toml", "terms.name"]);
}

#[test]
fn a_model_chooses_only_known_values_and_is_marked_and_cached() {
    let server = Server::new(|request| {
        let field: Value = serde_json::from_str(request.prompt()).unwrap();
        let value = match field["label_beside"].as_str().unwrap() {
            "Where we can ring you" => json!("{phone}"),
            "Favourite colour" => json!("{colour}"),
            "Clan" => json!("{family_name}"),
            _ => Value::Null,
        };
        says(&format!("```json\n{}\n```", json!({"value": value, "whose": "applicant"})))
    });
    let form =
        labelled_form(&["Surname", "Where we can ring you", "Favourite colour", "Clan", "Remarks", "Former name"]);
    let (scratch, flags) = (Scratch::new(), format!("--model openai:stand-in --base-url {}", server.url));
    let Import { fields, template, said } = import_in(&scratch, &form, &flags);
    assert_eq!(fields, ["{family_name}", "{phone}", "", "", "", ""]);
    assert_eq!(template.matches("# Chosen by the model openai:stand-in").count(), 1);
    assert!(said.contains("1 of the model's replies"), "{said}");
    assert_eq!(import_in(&scratch, &form, &flags).template, template);
    assert_eq!(server.requests().len(), 4);
}

#[test]
fn a_label_may_name_a_state_or_go_on_with_advice() {
    let labels = ["Texas residence address", "Surname as it appears on ID", "Preparer's business name"];
    let expected = ["{street}, {city}, {region} {postcode}", "{family_name}", "preparer:{employer}"];
    assert_eq!(import_labels(&labels).fields, expected);
}

#[test]
fn a_bare_name_or_city_is_left_empty_where_the_page_makes_it_another_one() {
    let page = Page::default()
        .under("Last name", 20, 30, 150)
        .under("First name", 200, 30, 150)
        .under("Date of birth", 20, 70, 150)
        .under("City", 200, 70, 150)
        .under("Name(s)", 20, 200, 200);
    assert_eq!(import(page).fields, ["{family_name}", "{given_name}", "{birth_date}", "", ""]);
}

#[test]
fn each_surname_and_each_group_of_a_phone_may_have_a_box() {
    let page = Page::default().under("Primer apellido", 20, 40, 150).under("Segundo apellido", 200, 40, 150);
    assert_eq!(import(page).fields, ["{family_name}#first-surname", "{family_name}#second-surname"]);
    let pair = |page: Page, at: u32| page.blank(90 + 24 * at, 40, 20);
    let page = (0..5).fold(Page::default().print(20, 50, 8, "Numéro de portable"), pair);
    assert_eq!(import(page).fields, [1, 3, 5, 7, 9].map(|at| format!("{{phone}}[{at}-{}]", at + 1)));
}

#[test]
fn a_vocabulary_without_the_newer_keys_still_reads_its_own_language() {
    let scratch = Scratch::new();
    let words = ["filler", "orders", "skip", "things"].map(|key| format!("{key} = 'xyz'\n")).concat();
    let lists =
        ["abbreviations", "of_things", "signers", "box", "question"].map(|key| format!("{key} = []\n")).concat();
    let rule = "only_when = {}\nowners = {}\n[[text]]\nmatch = 'nachname'\nvalue = '{family_name}'";
    scratch.write("own.toml", words + &lists + rule);
    assert_eq!(import_in(&scratch, &labelled_form(&["Nachname"]), "--vocabulary own.toml").fields, ["{family_name}"]);
}

#[test]
fn a_number_under_a_line_that_says_address_is_the_house_number() {
    let page = Page::default().print(20, 36, 8, "Address:").print(20, 50, 8, "No.").blank(36, 40, 40);
    let page = page.print(84, 50, 8, "Street").blank(110, 40, 200).under("City", 20, 90, 200);
    assert_eq!(import(page).fields, ["{street}#house-number", "{street}#street-name", "{city}"]);
    let page = Page::default().print(20, 50, 8, "Address: No.").blank(70, 40, 40);
    let page = page.print(118, 50, 8, "Street").blank(144, 40, 200).under("City", 20, 90, 200);
    assert_eq!(import(page).fields, ["{street}#house-number", "{street}#street-name", "{city}"]);
}

/// A page of headings, which start with `#`, and rows of up to three labels with `|` between them.
fn import_rows(rows: &[&str]) -> Vec<String> {
    let add_row = |page: Page, (y, row): (u32, &&str)| match row.strip_prefix('#') {
        Some(heading) => page.print(20, y + 4, 11, heading),
        None => (20..).step_by(125).zip(row.split('|')).fold(page, |page, (x, label)| page.under(label, x, y, 115)),
    };
    import((30..).step_by(32).zip(rows).fold(Page::default(), add_row)).fields
}

#[test]
fn a_section_that_asks_for_a_name_again_is_about_somebody_else() {
    let rows = ["#Enquirer", "Last name|First name", "#Skipper", "Name", "Remarks", "Occupation|Date of birth"];
    assert_eq!(import_rows(&rows), ["{family_name}", "{given_name}", "", "", "", ""]);
    let rows = ["#Skipper", "Name|Phone", "#Patient", "Name|Phone"];
    assert_eq!(import_rows(&rows), ["", "", "{name}", "{phone}"]);
    let rows = ["#Whom do you accuse", "Name|Phone", "#Tell us about yourself", "Last name|Phone"];
    assert_eq!(import_rows(&rows), ["", "", "{family_name}", "{phone}"]);
}

#[test]
fn of_two_addresses_the_one_under_the_applicants_heading_is_filled() {
    let rows = ["#Mooring", "City|Zip", "#Applicant", "City|Zip"];
    assert_eq!(import_rows(&rows), ["", "", "{city}", "{postcode}"]);
}

#[test]
fn what_follows_an_unknown_name_or_a_thing_is_not_the_applicants() {
    assert_eq!(import_rows(&["Your name", "Skipper's name|Age"]), ["{name}", "", ""]);
    assert_eq!(import_rows(&["Preferred pharmacy|Phone"]), ["", ""]);
    assert_eq!(import_rows(&["14. Name of witness|15. Telephone"]), ["witness:{name}", ""]);
    assert_eq!(import_rows(&["16. Hospital name|17. City|18. Phone"]), [""; 3]);
}

#[test]
fn a_work_phone_does_not_make_the_next_field_the_employers() {
    assert_eq!(import_rows(&["Home phone|Business phone|City"]), ["{phone}", "", "{city}"]);
}

#[test]
fn the_state_of_a_licence_is_no_part_of_the_address() {
    let fields = import_rows(&["Driver's license no.|State", "City|St|Zip/Postal"]);
    assert_eq!(fields, ["{licence_number}", "", "{city}", "{region}", "{postcode}"]);
}

#[test]
fn the_offices_part_stays_empty_and_ends_at_the_next_heading() {
    let rows = ["Remarks", "#FOR OFFICE USE ONLY", "Date", "#How to reach you", "Phone"];
    assert_eq!(import_rows(&rows), ["", "", "{phone}"]);
    assert_eq!(import_rows(&["Remarks", "#Paid preparer use only", "Firm's name"]), ["", "preparer:{employer}"]);
}

#[test]
fn shortened_labels_are_read() {
    let labels = ["Date born", "Soc. Security #", "Electronic mail", "Best number to reach you"];
    assert_eq!(import_labels(&labels).fields, ["{birth_date}", "{national_id}", "{email}", "{phone}"]);
    let labels = ["Apellidos", "F. nacimiento", "N.º de DNI", "Cód. Postal", "Correo-e"];
    let values = ["{family_name}", "{birth_date}@%d/%m/%Y", "{national_id}", "{postcode}", "{email}"];
    assert_eq!(import_labels(&labels).fields, values);
}

#[test]
fn an_owner_is_the_applicant_only_on_a_page_that_names_no_other() {
    assert_eq!(import_rows(&["Owner's name|Date of birth"]), ["{name}", "{birth_date}"]);
    assert_eq!(import_rows(&["Applicant's name", "Remarks", "Owner's name"]), ["{name}", "", "owner:{name}"]);
}

#[test]
fn a_company_is_the_employer_only_where_the_form_speaks_of_a_job() {
    assert_eq!(import_rows(&["Your name", "Remarks", "Company name"]), ["{name}", "", ""]);
    assert_eq!(import_rows(&["Your name", "Remarks", "Company name|Job title"])[2..], ["{employer}", "{occupation}"]);
}

#[test]
fn under_an_employers_heading_the_job_is_the_applicants_and_a_bare_name_is_nobodys() {
    assert_eq!(import_rows(&["Your name", "#Employer", "Name", "Job title"]), ["{name}", "", "{occupation}"]);
}

#[test]
fn an_account_is_a_bank_account_only_beside_a_bank() {
    assert_eq!(import_rows(&["Meter|Account number"]), ["", ""]);
    assert_eq!(import_rows(&["Routing number|Account number"]), ["{routing_number}", "{account_number}"]);
}

#[test]
fn the_last_heading_about_a_family_does_not_reach_the_bank_or_the_signature() {
    assert_eq!(import_rows(&["Your name", "#Children", "Name", "Routing number"]), ["{name}", "dependent:{name}", ""]);
    assert_eq!(import_rows(&["Your name", "#Spouse", "Name", "Signature"]), ["{name}", "spouse:{name}", ""]);
}

#[test]
fn dependents_are_counted_only_where_a_number_is_asked_for() {
    assert_eq!(import_rows(&["Dependents"]), [""]);
    assert_eq!(import_rows(&["Number of dependents"]), ["{dependents}"]);
}

#[test]
fn of_two_addresses_in_two_columns_the_one_with_the_lower_item_number_is_filled() {
    assert_eq!(import_rows(&["8. Remarks|15. City", "9. City"]), ["", "", "{city}"]);
}

#[test]
fn an_alternative_for_firms_does_not_change_what_a_person_writes() {
    assert_eq!(import_rows(&["First name (or entity name)"]), ["{given_name}"]);
}

#[test]
fn a_question_before_check_boxes_is_no_caption_of_the_field_under_it() {
    let page = Page::default().print(100, 38, 8, "Sex:").widget(130, 28, 10, "/FT/Btn/T(a)");
    let page = page.print(78, 54, 8, "at:").blank(100, 44, 200);
    assert_eq!(import(page).fields, ["", ""]);
}

#[test]
fn a_tooltip_may_count_the_digits_of_each_box() {
    let group = |which: &str| tooltip(&format!("Social Security number: {which}"));
    let page = Page::default().widget(20, 40, 36, &group("first 3")).widget(60, 40, 26, &group("middle 2"));
    let fields = import(page.widget(90, 40, 46, &group("last 4"))).fields;
    assert_eq!(fields, ["{national_id}[1-3]", "{national_id}[4-5]", "{national_id}[6-9]"]);
}

#[test]
fn every_box_of_another_persons_split_id_is_theirs() {
    let page = Page::default().print(20, 50, 8, "Mother's SSN").blank(80, 40, 36).blank(120, 40, 26).blank(150, 40, 46);
    let groups = ["[1-3]", "[4-5]", "[6-9]"].map(|group| format!("mother:{{national_id}}{group}"));
    assert_eq!(import(page).fields, groups);
}
