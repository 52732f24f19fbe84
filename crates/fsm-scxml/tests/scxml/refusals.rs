use fsm_scxml::import;

use crate::document;

#[track_caller]
fn assert_refused(text: &str, start: &str, is_limit: bool) {
    let error = import(text).unwrap_err();
    assert!(error.to_string().starts_with(start), "{error}");
    assert_eq!(error.is_limit(), is_limit, "{error}");
}

#[test]
fn text_that_is_no_scxml_is_refused_with_its_line() {
    for (text, start) in [
        ("", "line 1: this is not XML"),
        (
            "<scxml>\n<state id='a'>\n</scxml>",
            "line 3: this is not XML: expected 'state' tag",
        ),
        (
            "<scxml>\n<state id='a'>\n<state\n",
            "line 3: this is not XML: the text ends",
        ),
        (
            "<scxml>\n<state id='a' id='b'/></scxml>",
            "line 2: this is not XML: attribute 'id'",
        ),
        (
            "\n<!DOCTYPE a [<!ENTITY b 'c'>]><scxml/>",
            "line 2: a DOCTYPE is not read",
        ),
        ("\n<html/>", "line 2: the outermost element must be <scxml>"),
        (
            "<scxml xmlns='urn:other'/>",
            "line 1: the outermost element must be <scxml>",
        ),
        ("<scxml/>", "line 1: the chart has no state"),
        (
            "<scxml initial=''><state/></scxml>",
            "line 1: `initial` names no state",
        ),
    ] {
        assert_refused(text, start, false);
    }
}

#[test]
fn what_scxml_forbids_or_a_table_cannot_say_is_refused_with_its_line() {
    for (inside, cause) in [
        ("<state id='a'/>", "the id \"a\" is taken, in line 2"),
        ("<state id='x y'/>", "the id \"x y\" is not one word"),
        ("<stat/>", "<stat> cannot stand in <state>"),
        (
            "<transition taget='b'/>",
            "<transition> has no attribute `taget`",
        ),
        (
            "<transition>b</transition>",
            "<transition> cannot hold text",
        ),
        (
            "<transition target='B'/>",
            "no state has the id \"B\"; did you mean \"b\"?",
        ),
        (
            "<transition target='a b'/>",
            "the targets \"a\" and \"b\" are not in different regions",
        ),
        (
            "<transition event='e*'/>",
            "in \"e*\": a wildcard stands alone",
        ),
        (
            "<transition cond=\"In('c')\"/>",
            "no state has the id \"c\"",
        ),
        ("<transition type='local'/>", "a transition's `type`"),
        (
            "<state initial='b'><state/></state>",
            "the default \"b\" is not inside",
        ),
        ("<initial/>", "<initial> holds one <transition>"),
        (
            "<state id='c'/><initial><transition event='e' target='c'/></initial>",
            "a default transition has",
        ),
        ("<history/>", "a history needs states beside it"),
        (
            "<state initial='h'><history id='h'/><state/></state>",
            "this history needs a <transition>",
        ),
        (
            "<parallel><final/></parallel>",
            "<final> cannot stand in <parallel>",
        ),
        (
            "<final><transition/></final>",
            "<transition> cannot stand in <final>",
        ),
        (
            "<final><donedata/></final>",
            "<donedata> cannot be carried over",
        ),
        (
            "<invoke src='other.scxml'/>",
            "<invoke> cannot be carried over",
        ),
        (
            "<onentry><raise/></onentry>",
            "<raise> needs the name of one `event`",
        ),
        ("<onentry><if/></onentry>", "<if> needs a `cond`"),
        (
            "<onentry><if cond='x'><else/><else/></if></onentry>",
            "no branch can follow <else>",
        ),
        (
            "<onentry><foreach><raise event='e'/></foreach></onentry>",
            "a <raise> inside <foreach>",
        ),
        (
            "<onentry><send event='e' delay='soon'/></onentry>",
            "\"soon\" is no delay",
        ),
        (
            "<onentry><send event='e' delay='1e99s'/></onentry>",
            "\"1e99s\" is no delay",
        ),
        (
            "<onentry><send event='e'><param/></send></onentry>",
            "this <send> cannot be carried over: its event has data",
        ),
        (
            "<onexit><send event='e' delay='1s' target='#_parent'/></onexit>",
            "this <send> cannot be carried over: a timer's",
        ),
        (
            "<onexit><cancel sendidexpr='t'/></onexit>",
            "<cancel> needs a fixed `sendid`",
        ),
    ] {
        let body = format!("<state id='a'>\n{inside}</state><state id='b'/>");
        assert_refused(&document(&body), &format!("line 3: {cause}"), false);
    }
}

#[test]
fn endless_nesting_is_refused_at_the_line_where_it_passes_the_limit() {
    for name in ["state", "parallel", "if", "x"] {
        let (open, close) = (format!("<{name}>\n"), format!("</{name}>"));
        let nested = document(&(open.repeat(50_000) + &close.repeat(50_000)));
        assert_refused(
            &nested,
            "line 65: elements are nested more than 64 deep",
            true,
        );
    }
    assert!(import(&document(&("<state>".repeat(63) + &"</state>".repeat(63)))).is_ok());
    assert_refused(
        &document(&"<state>".repeat(50_000)),
        "line 3: this is not XML",
        false,
    );

    let cond = format!("{}In('a'){}", "!(".repeat(5000), ")".repeat(5000));
    let module = import(&document(&format!(
        "<state id='a'><transition cond=\"{cond}\"/></state>"
    )));
    assert_eq!(module.unwrap().notes().len(), 1);
}

#[test]
fn a_document_that_is_too_large_or_would_give_a_huge_table_is_refused() {
    assert_refused(
        &document(&"<state/>\n".repeat(20_000)),
        "line 20001: the document passes",
        true,
    );
    assert_refused(
        &document(&" ".repeat(4 << 20)),
        "line 2: the document passes the limit of 4 MiB",
        true,
    );
    let names: Vec<_> = (0..600).map(|number| format!("e.{number:060}")).collect();
    let rows = "<transition event='e'/>".repeat(600);
    let body = format!(
        "<state><transition event='{}'/>{rows}</state>",
        names.join(" ")
    );
    assert_refused(&document(&body), "line 2: the table would pass", true);
}
