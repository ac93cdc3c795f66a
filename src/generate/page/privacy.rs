//! Which of the values that a page shows are personal data.

/// Each kind of personal data, and the last parts of the keys that hold it: `phone` stands for `friend.phone` too.
const PERSONAL: [(&str, &[&str]); 18] = [
    ("name", &["name", "given_name", "middle_name", "family_name", "latin_name", "official"]),
    ("address", &["street", "unit", "district", "city", "postcode"]),
    ("phone", &["phone"]),
    ("email", &["email"]),
    ("birth_date", &["birth_date"]),
    ("national_id", &["national_id"]),
    ("passport_number", &["passport_number"]),
    ("licence_number", &["licence_number"]),
    ("immigration_number", &["immigration_number", "admission_number"]),
    ("account_number", &["account_number", "account_ending", "iban"]),
    ("card_number", &["card_number", "card_ending"]),
    (
        "record_number",
        &[
            "employee_number",
            "customer_number",
            "patient_number",
            "member_number",
            "prescription_number",
            "order_number",
            "tracking_number",
        ],
    ),
    ("condition", &["condition"]),
    ("medication", &["medication"]),
    ("username", &["username"]),
    ("password", &["password", "wifi_password"]),
    ("ip_address", &["ip_address", "ipv6_address"]),
    ("mac_address", &["mac_address"]),
];

/// The keys of the numbers that look like identifiers and are nobody's start with this.
pub(crate) const HARMLESS_PREFIX: &str = "harmless.";
const OFFICE_MARKS: [&str; 2] = ["form.desk", "form.channel"];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Privacy {
    /// Personal data of this kind, whoever's it is.
    Personal(&'static str),
    /// About the person, and no identifier: an employer, an amount, the day of a visit. People disagree on whether a
    /// redactor should remove such a value.
    Related,
    Harmless,
}

impl Privacy {
    /// The class of the value that a template writes as `{key}`.
    pub fn of(key: &str) -> Self {
        if key.starts_with(HARMLESS_PREFIX) || OFFICE_MARKS.contains(&key) {
            return Self::Harmless;
        }
        let last = key.rsplit('.').next().unwrap_or(key);
        PERSONAL.iter().find(|(_, keys)| keys.contains(&last)).map_or(Self::Related, |(kind, _)| Self::Personal(kind))
    }
}
