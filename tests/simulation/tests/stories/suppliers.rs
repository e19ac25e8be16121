//! The supplier register.

use docket_books::Error;
use docket_core::decision::Action;
use docket_core::reading::DoubtKind;
use docket_simulation::chaos::Mishap;
use docket_simulation::papers::Paper;

use crate::story::{Story, gas, vendor};

fn from(name: &str, tax_id: &str, number: &str) -> Paper {
    Paper::invoice(name, number, number).with(|bill| bill.vendor_tax_id = Some(tax_id.into()))
}

fn names(story: &Story) -> Vec<String> {
    let all = story.ask(|books, actor| async move { books.suppliers(&actor).await }).unwrap();
    all.into_iter().map(|supplier| supplier.name).collect()
}

fn merge(story: &Story, part: &'static str, into: &'static str) -> Result<(), Error> {
    story.ask(move |books, actor| async move {
        books.merge_suppliers(&actor, part, into).await.map(drop)
    })
}

#[test]
fn a_tax_id_joins_two_names_and_parts_two_namesakes() {
    let story = Story::begin();
    let papers = [
        from("Avon Print Ltd", "GB493016647", "10"),
        from("Riverside Litho", "493 0166 47", "11"),
        Paper::invoice("AVON PRINT", "12", "12"),
        from("Avon Print Ltd", "GB102938475", "13"),
    ];
    papers.iter().for_each(|paper| drop(story.upload(paper)));
    let ids = papers.each_ref().map(|paper| story.record(paper).supplier.unwrap().id);
    assert!(ids[0] == ids[1] && ids[0] == ids[2] && ids[0] != ids[3], "{ids:?}");
}

#[test]
fn a_merge_shares_accounts_and_can_be_undone() {
    let story = Story::begin();
    story.upload(&Paper::invoice("Acme Gas", "1", "10").paid_into("DE-1"));
    story.upload(&Paper::invoice("Blue Flame", "2", "11"));
    assert!(
        merge(&story, "Acme Gas", "acme gas").unwrap_err().to_string().contains("one supplier")
    );
    merge(&story, "Blue Flame", "Acme Gas").unwrap();
    let (known, repeated) = (
        Paper::invoice("Blue Flame", "3", "12").paid_into("DE-1"),
        Paper::invoice("Blue Flame", "001", "13"),
    );
    story.upload_each(&[&known, &repeated]);
    assert_eq!(
        (story.status(&known), story.doubts(&repeated)),
        ("filed", vec![DoubtKind::NearDuplicate])
    );
    assert_eq!(names(&story), ["Acme Gas"]);

    story
        .ask(|books, actor| async move { books.unmerge_supplier(&actor, "Blue Flame").await })
        .unwrap();
    assert_eq!(names(&story), ["Acme Gas", "Blue Flame"]);
}

#[test]
fn two_people_merging_each_into_the_other_leave_one_supplier() {
    let story = Story::begin();
    story.upload(&Paper::invoice("Acme Gas", "1", "10"));
    story.upload(&Paper::invoice("Blue Flame", "2", "11"));
    story.ask(|books, actor| async move {
        let merge = |part, into| books.merge_suppliers(&actor, part, into);
        drop(futures::join!(merge("Acme Gas", "Blue Flame"), merge("Blue Flame", "Acme Gas")));
    });
    assert_eq!(names(&story).len(), 1);
}

#[test]
fn a_name_learned_from_a_misread_town_is_not_given_to_another_shop() {
    let (story, first, other) =
        (Story::begin(), Paper::receipt("CLEVEDON", "9"), Paper::receipt("CLEVEDON", "16"));
    story.upload(&first);
    story.decide(&first, vendor("Pennant & Rye"));
    story.upload(&other);
    assert_eq!(
        (story.record(&other).bill.vendor.unwrap(), story.status(&other)),
        ("CLEVEDON".into(), "review")
    );
}

#[test]
fn a_total_or_a_date_far_from_a_steady_run_is_a_doubt() {
    let story = Story::begin();
    let rent = |month: i8, total| {
        Paper::invoice("Quay Lettings", &format!("R{month}"), total).dated(month, 1)
    };
    (1..=3).for_each(|month| drop(story.upload(&rent(month, "1200"))));
    let old = rent(5, "1200").with(|bill| bill.date = Some(jiff::civil::date(2016, 3, 1)));
    let tenfold = rent(4, "12000").dated(3, 2);
    story.upload_each(&[&tenfold, &old]);
    assert_eq!([story.doubts(&tenfold), story.doubts(&old)], [[DoubtKind::Unusual]; 2]);
    story.decide(&tenfold, Action::Approve);
    assert_eq!(story.status(&tenfold), "filed");
}

#[test]
fn a_first_bill_with_a_set_up_fee_casts_no_doubt_on_the_run_after_it() {
    let story = Story::begin();
    for (day, total) in [(1, "500"), (8, "49"), (15, "49"), (22, "49")] {
        let bill = Paper::invoice("Nimbus Hosting", &format!("N{day}"), total).dated(3, day);
        story.upload(&bill);
        assert_eq!(story.status(&bill), "filed");
    }
}

#[test]
fn a_merge_names_the_cost_that_it_shows_to_be_booked_twice() {
    let story = Story::begin();
    let twins = [Paper::invoice("Acme Gas", "57", "10"), Paper::invoice("Blue Flame", "057", "10")];
    story.upload_each(&[&twins[0], &twins[1], &Paper::invoice("Blue Flame", "58", "11")]);
    merge(&story, "Blue Flame", "Acme Gas").unwrap();
    let history = story.ask(|books, actor| async move {
        books.supplier_history(&actor, &books.supplier(&actor, "Acme Gas").await.unwrap()).await
    });
    let [note] = &history.unwrap().warnings[..] else { panic!("one pair is one cost") };
    assert!(twins.iter().all(|it| note.contains(it.record().as_str())), "{note}");
}

#[test]
fn a_check_that_is_repeated_does_not_doubt_the_account_that_it_made_known() {
    let (story, bill) = (Story::begin(), gas().paid_into("DE-1").not_a_bill());
    story.upload(&bill);
    story.decide(&bill, Action::Reopen);
    story.at_next("append vendor account_seen", Mishap::CrashAfter);
    let request = story.request(&bill, Action::Approve);
    let crashed = story.run(|office| async move {
        let books = office.ports.books().await.unwrap();
        office.process(async move { books.decide(&books.docket_itself(), &request).await }).await
    });
    story.rest();
    assert_eq!((crashed, story.status(&bill)), (None, "filed"));
}

#[test]
fn bills_that_are_not_in_the_books_hide_no_run() {
    let rent =
        |day, total| Paper::invoice("Quay Lettings", &format!("R{day}"), total).dated(3, day);
    let story = Story::begin();
    (1..=3).for_each(|day| drop(story.upload(&rent(day, "119"))));
    let (waiting, racing) = (rent(4, "1190"), [rent(5, "1191"), rent(6, "11900")]);
    story.upload(&waiting);
    racing.iter().for_each(|bill| drop(story.drop_in(bill)));
    story.rest();
    assert_eq!(racing.each_ref().map(|bill| story.doubts(bill)), [[DoubtKind::Unusual]; 2]);

    let story = Story::begin();
    story.upload_each(&[&rent(20, "11900"), &rent(1, "50")]);
    story.decide(&rent(1, "50"), Action::Void);
    (2..=4).for_each(|day| drop(story.upload(&rent(day, "119"))));
    assert_eq!(story.doubts(&rent(4, "119")), [DoubtKind::Unusual]);
}
