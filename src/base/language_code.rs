//! Two-letter codes for languages, however a file or a detector names them.

use whatlang::Lang;

/// whatlang's three-letter codes, each with the two letters that pages and feeds use.
const CODES: &str = "afr:af aka:ak amh:am ara:ar aze:az bel:be ben:bn bul:bg cat:ca ces:cs cmn:zh cym:cy dan:da deu:de \
    ell:el eng:en epo:eo est:et fin:fi fra:fr guj:gu heb:he hin:hi hrv:hr hun:hu hye:hy ind:id ita:it jav:jv jpn:ja \
    kan:kn kat:ka khm:km kor:ko lat:la lav:lv lit:lt mal:ml mar:mr mkd:mk mya:my nep:ne nld:nl nob:no ori:or pan:pa \
    pes:fa pol:pl por:pt ron:ro rus:ru sin:si slk:sk slv:sl sna:sn spa:es srp:sr swe:sv tam:ta tel:te tgl:tl tha:th \
    tuk:tk tur:tr ukr:uk urd:ur uzb:uz vie:vi yid:yi zul:zu";

/// Common names and codes that whatlang does not use.
const ALIASES: &str = "chinese:zh zho:zh chi:zh farsi:fa fas:fa per:fa norwegian:no nor:no ger:de fre:fr dut:nl \
    swahili:sw swa:sw";

/// A language as a page or a table names it, such as `pt-BR` or `English`, in two letters where it has them.
pub(crate) fn code(declared: &str) -> Option<String> {
    let name = declared.split(['-', '_']).next()?.trim().to_lowercase();
    if let Some(code) = ALIASES.split(' ').find_map(|pair| pair.strip_prefix(&name)?.strip_prefix(':')) {
        return Some(code.to_owned());
    }
    let known = Lang::all().iter().find(|lang| lang.code() == name || lang.eng_name().eq_ignore_ascii_case(&name));
    known.and_then(|lang| two_letters(*lang)).map(str::to_owned).or((!name.is_empty()).then_some(name))
}

/// `th` from `th_TH`.
pub(crate) fn language_of(locale: &str) -> &str {
    locale.split('_').next().unwrap_or(locale)
}

pub(crate) fn two_letters(lang: Lang) -> Option<&'static str> {
    CODES.split(' ').find_map(|pair| pair.strip_prefix(lang.code())?.strip_prefix(':'))
}
