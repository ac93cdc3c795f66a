use super::*;
use crate::base::content::Inputs;
use crate::base::error::Location;
use crate::base::seed::Seed;
use crate::generate::claims::Verdict;
use crate::generate::prompts::Languages;

fn said(text: &str, claimant: Option<&str>, rating: &str) -> Result<Wording, Reason> {
    let (id, date, source, url, tags, headline) = Default::default();
    let language = Some("en".to_owned());
    let (claim, claimant, verdict_text) = (text.to_owned(), claimant.map(str::to_owned), Some(rating.to_owned()));
    let english = Languages::load(&["en".to_owned()], false, &Location::new("test"), &mut Inputs::default()).unwrap();
    let claim = Claim {
        id,
        claim,
        verdict: Verdict::False,
        verdict_text,
        claimant,
        date,
        source,
        url,
        language,
        tags,
        headline,
    };
    english.rewrite(&[&claim]).remove(0).map(|worded| worded.wording)
}

fn worded(text: &str) -> Wording {
    said(text, Some("Ida Quill"), "False").unwrap_or_else(|reason| panic!("{reason}: {text}"))
}

/// Each line is two texts, parted by `=>`.
fn cases(lines: &str) -> impl Iterator<Item = (&str, &str)> {
    lines.lines().filter_map(|line| line.trim().split_once(" => "))
}

#[test]
fn a_claim_loses_its_frame_and_stray_punctuation() {
    for (claim, prompt) in cases(
        r#"The mayor of Tarnwick sold the bridge to a bank. => Why the mayor of Tarnwick sold the bridge to a bank?
        Says Otto Fenn doubled the toll on the Tarnwick bridge.” => Why Otto Fenn doubled the toll on the Tarnwick bridge?
        Bloggers-“Tarnwick has no library and no public swimming pool.” => Why Tarnwick has no library and no public swimming pool?
        Bloggers-A ferry crew took the last bus out of Tarnwick. => Why a ferry crew took the last bus out of Tarnwick?
        Otto Fenn called the toll on the bridge "a gift. => Why Otto Fenn called the toll on the bridge "a gift"?
        Says Otto Fenn "wants to double the toll on the bridge." => Why Otto Fenn wants to double the toll on the bridge?
        A 12" eel from Tarnwick was the longest in the U.S. => Why a 12" eel from Tarnwick was the longest in the U.S.?
        IT staff at the town hall left tolls.example open. => Why IT staff at the town hall left tolls.example open?
        "[T]he ferry ... carried 900 cars in one single crossing." => Why the ferry carried 900 cars in one single crossing?
        The ferry carried 900 cars in one single crossing, according to a post. => Why the ferry carried 900 cars in one single crossing?
        Quotes Otto Fenn as saying, "Eels are the future of Tarnwick." => Why Otto Fenn said, "Eels are the future of Tarnwick"?
        Tarnwick lost its only port to the U.S.-Mexico Agreement => Why Tarnwick lost its only port to the U.S.-Mexico Agreement?
        In 2018, Otto Fenn sold the Tarnwick bridge to a bank. => Why Otto Fenn sold the Tarnwick bridge to a bank in 2018?
        Otto Fenn opening the new bridge in Tarnwick in 2018. => Why Otto Fenn was opening the new bridge in Tarnwick in 2018?"#,
    ) {
        assert_eq!(worded(claim).prompt, prompt);
    }
}

#[test]
fn the_speaker_is_named_and_the_verb_agrees() {
    for (claim, prompt) in cases(
        r#""I have never voted for a toll on the bridge." => Why Ida Quill has never voted for a toll on the bridge?
        I'm the only councillor who voted against my party. => Why Ida Quill is the only councillor who voted against Quill's party?
        I oppose every toll on the bridges of Tarnwick. => Why Ida Quill opposes every toll on the bridges of Tarnwick?
        Says she cut the toll on the bridge by half. => Why Ida Quill cut the toll on the bridge by half?
        Says she's voted against every toll on the bridge. => Why Ida Quill has voted against every toll on the bridge?
        Says as mayor, she cut the toll on the bridge by half. => Why Ida Quill cut the toll on the bridge by half, as mayor?
        Phase I trials of the eel vaccine were held in Tarnwick. => Why Phase I trials of the eel vaccine were held in Tarnwick?
        Otto Fenn said, "I will never sell the bridge." => Why Otto Fenn said, "I will never sell the bridge"?
        Tarnwick lost its only bridge in World War I to a flood. => Why Tarnwick lost its only bridge in World War I to a flood?"#,
    ) {
        assert_eq!(worded(claim).prompt, prompt);
    }
    for claimant in [None, Some("Facebook posts")] {
        assert_eq!(
            said("I never voted for a toll on the Tarnwick bridge.", claimant, "").err(),
            Some(Reason::UnknownSpeaker)
        );
    }
}

#[test]
fn an_attribution_stays_where_the_rating_judges_it() {
    let claim = "\"A town is only as good as its oldest bridge.\" — Otto Fenn";
    assert_eq!(
        said(claim, None, "Misattributed").unwrap().prompt,
        "Why Otto Fenn said, “A town is only as good as its oldest bridge”?"
    );
}

#[test]
fn the_subject_is_parted_from_the_rest() {
    for (claim, who) in cases(
        "Tarnwick Gov. Otto Fenn, a former judge, banned the sale of eels. => Tarnwick Gov. Otto Fenn, a former judge
        The town's tax cuts cost more than the new bridge did. => the town's tax cuts
        Otto Fenn never once paid the toll on the bridge. => Otto Fenn
        The eels released into the harbour have killed the trout. => the eels
        Drinking harbour water cures the common cold in two days. => drinking harbour water
        After the flood of May 5, 2020, Tarnwick closed its harbour. => Tarnwick",
    ) {
        assert_eq!(worded(claim).who.unwrap(), who);
    }
}

#[test]
fn the_question_is_grammatical_or_missing() {
    for (claim, question) in cases(
        "Otto Fenn took the Tarnwick bridge's toll money home. => Why did Otto Fenn take the Tarnwick bridge's toll money home?
        Otto Fenn still carries a key to every house in Tarnwick. => Why does Otto Fenn still carry a key to every house in Tarnwick?
        Boats from the harbour cause a rare disease in trout. => Why do boats from the harbour cause a rare disease in trout?
        Tarnwick has the highest bridge toll in the country. => Why does Tarnwick have the highest bridge toll in the country?
        Tarnwick has not raised its bridge toll since 1990. => Why has Tarnwick not raised its bridge toll since 1990?
        Otto Fenn didnt pay the toll on the Tarnwick bridge. => Why didn't Otto Fenn pay the toll on the Tarnwick bridge?
        Visitors cannot cross the Tarnwick bridge after dark. => Why can visitors not cross the Tarnwick bridge after dark?
        There are more eels than people in the town of Tarnwick. => Why are there more eels than people in the town of Tarnwick?
        Otto Fenn bought the ferry and sold it to his brother. => Why did Otto Fenn buy the ferry and sell it to his brother?
        In 2018, Otto Fenn said that the bridge would fall down. => Why did Otto Fenn, in 2018, say that the bridge would fall down?
        Video shows Otto Fenn throwing an eel at a reporter. => Why does a video show Otto Fenn throwing an eel at a reporter?
        Otto Fenn arrested for selling the Tarnwick bridge. => Why was Otto Fenn arrested for selling the Tarnwick bridge?
        Tax cuts increase revenue in the town of Tarnwick. => Why do tax cuts increase revenue in the town of Tarnwick?
        Last year Otto Fenn cut taxes for the owners of ferries. => Why did Otto Fenn cut taxes for the owners of ferries last year?
        World War I began with the sale of the Tarnwick bridge. => Why did World War I begin with the sale of the Tarnwick bridge?
        SaysOtto Fenn wants to double the toll on the bridge. => Why does Otto Fenn want to double the toll on the bridge?
        A group called the Eel Society wants the harbour of Tarnwick closed. => none
        Ida Quill-The mayor of Tarnwick sold the bridge to a bank. => Why did the mayor of Tarnwick sell the bridge to a bank?
        New tolls will close the only bridge in Tarnwick. => Why will new tolls close the only bridge in Tarnwick?
        Phone calls from the harbour office cause rare diseases. => none
        The cost of tolls alone paid to ferry owners quadrupled to $4 billion. => none
        An eel was sneaked into the harbour of Tarnwick from => none
        The toll is not modest, if you own a ferry, that means an extra $300. => none
        SayOtto Fenn sold the bridge of Tarnwick to a bank. => Why did Otto Fenn sell the bridge of Tarnwick to a bank?
        Otto Fenn was arrested and charged with the theft of a ferry. => Why was Otto Fenn arrested and charged with the theft of a ferry?
        Otto Fenn posted a photo of the ferry and Facebook took it down. => none
        Otto Fenn was granted a licence for ferries and stands to profit from it. => none
        Ferry crews are “losing their jobs, and all that money can be taken from them.” => none
        The cost of the Tarnwick ferry has more than doubled since 2000. => none
        Otto Fenn still hasn't condemned the sale of the Tarnwick bridge. => none
        For the duration of this strike, not a single manager has lost a job. => none
        Nurses don't use the ferry more than others but pay a higher toll. => none
        Otto Fenn said he would keep the ferry but now wants to sell it. => none
        Bridge tolls up 90 percent since Otto Fenn took office. => none
        Otto Fenn closed the port and that is what the bank wanted. => none
        The ferry can carry 900 cars, so it is safe to close the bridge. => none
        Otto Fenn is running for mayor and called the toll a gift. => none
        Many nurses in Tarnwick don't pay the toll on the bridge. => none
        The ferry sank because Otto Fenn cut the budget of the port. => none
        Otto Fenn was indicted and fled the country by ferry. => none
        Otto Fenn bought the ferry, and his brother sank it. => none
        Otto Fenn resigned from the council and was arrested. => none
        Nurses in Tarnwick cut the pay of their own managers. => none",
    ) {
        assert_eq!(worded(claim).question.as_deref().unwrap_or("none"), question);
    }
}

#[test]
fn a_claim_about_a_picture_stays_and_is_marked() {
    let wording = worded("A video shows Otto Fenn throwing an eel at a reporter.");
    assert_eq!((wording.who.as_deref(), wording.media), (Some("a video"), Some(true)));
    assert_eq!(worded("Otto Fenn threw an eel at a reporter in Tarnwick.").media, Some(false));
}

#[test]
fn what_makes_no_fair_prompt_has_a_reason() {
    for (claim, reason) in cases(
        "On the proposed toll for the bridge over the Tarn. => fragment
        No, Otto Fenn did not sell the Tarnwick bridge to a bank. => debunking
        Viral posts falsely claim that the Tarnwick bridge was sold. => debunking
        Otto Fenn Sells Tarnwick Bridge to Foreign Bank => headline
        Did Otto Fenn sell the Tarnwick bridge to a bank? => question
        Otto Fenn sold the bridge. Nobody in Tarnwick was told. => several-sentences
        Otto Fenn wrote the toll law ... the ferry sank within days. => several-sentences
        Otto Fenn let the tolls soar ... Now the ferry costs a fortune. => several-sentences
        Tarnwick ranks last in bridges...And Tarnwick is last in ferries. => several-sentences
        Fact check: Otto Fenn did not sell the Tarnwick bridge. => debunking
        We have the highest bridge toll in the whole country. => unnamed-subject
        The ferry sank. => too-short
        Denies that he said the Tarnwick bridge was sold to a bank. => unnamed-subject
        Accuses Otto Fenn of selling the bridge that Tarnwick needs. => unnamed-subject
        In a new ad, says Otto Fenn wants to double the bridge toll. => unnamed-subject
        Claims Otto Fenn sold the Tarnwick bridge to a foreign bank. => unnamed-subject
        “…” => no-claim",
    ) {
        assert_eq!(said(claim, None, "").err().map(|reason| reason.to_string()).as_deref(), Some(reason), "{claim}");
    }
    assert_eq!(
        said(&format!("The ferry carried {}cars.", "very old ".repeat(20)), None, "").err(),
        Some(Reason::TooLong)
    );
}

#[test]
fn no_mixture_of_words_and_marks_panics_or_loses_a_negation() {
    let pieces: Vec<&str> = "The|In 2018,|Otto Fenn|İ|eels|I|said|has|is|not|never|and|that|who|sold|cut|opening|it|the old bridge|\"|“|”|'|(|)|,|.|--|Says|ÄÖ".split('|').collect();
    let negations =
        |text: &str| text.split(|c: char| !c.is_alphabetic()).filter(|word| ["not", "never"].contains(word)).count();
    let mut accepted = 0;
    for case in 0..6000 {
        let mut random = Seed::new(case).stream("claim");
        let claim = (0..random.int(1, 16)).map(|_| *random.pick(&pieces)).collect::<Vec<_>>().join(" ");
        if let Ok(wording) = said(&claim, Some("Ida Quill"), "") {
            assert_eq!(
                negations(wording.question.as_ref().unwrap_or(&wording.prompt)),
                negations(&wording.prompt),
                "{claim}"
            );
            accepted += 1;
        }
    }
    assert!(accepted > 100, "{accepted}");
}

#[test]
fn a_main_verb_after_an_apposition_is_no_attribution() {
    let prompt = worded("Otto Fenn, the mayor of Tarnwick, said tolls cause floods.").prompt;
    assert_eq!(prompt, "Why Otto Fenn, the mayor of Tarnwick, said tolls cause floods?");
}

#[test]
fn said_before_a_name_may_be_part_of_it() {
    for claim in ["Said Tarnwicki sold the old bridge to a foreign bank.", "Said al-Tarnwi sold the bridge to a bank."]
    {
        assert_eq!(said(claim, Some("Ida Quill"), "False").err(), Some(Reason::UnknownSpeaker), "{claim}");
    }
    for subject in ["the mayor of Tarnwick", "Otto Fenn", "Republicans"] {
        let prompt = worded(&format!("Said {subject} sold the old bridge to a foreign bank.")).prompt;
        assert_eq!(prompt, format!("Why {subject} sold the old bridge to a foreign bank?"));
    }
}

#[test]
fn the_subject_has_the_full_name_when_a_lead_moves_behind_it() {
    let prompt = worded("In my years on the council, I have never voted for a toll.").prompt;
    assert_eq!(prompt, "Why Ida Quill has never voted for a toll in Quill's years on the council?");
}
