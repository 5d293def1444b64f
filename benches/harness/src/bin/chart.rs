//! `chart SUITE.json... > chart.svg` draws each case's ratio to its fastest peer, on a log scale.

use std::error::Error;
use std::path::PathBuf;

use jogak_bench::Row;

/// A suite with more cases than this has a line for each family of them, such as `box3/…`.
const MOST_LINES: usize = 8;
const COLUMN: f64 = 480.0;
const LINE: f64 = 17.0;
const TOP: f64 = 84.0;
const TICKS: [f64; 7] = [0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0];
const INK: &str = "#24292f";
const WIN: &str = "#1f6fc5";
const LOSS: &str = "#c9400a";

/// A label, and the ratios of the cases that share it.
type Line = (String, Vec<f64>);

fn main() -> Result<(), Box<dyn Error>> {
    let mut suites = Vec::new();
    for file in std::env::args_os().skip(1).map(PathBuf::from) {
        let naming = |cause: &dyn Error| format!("{}: {cause}", file.display());
        let bytes = std::fs::read(&file).map_err(|cause| naming(&cause))?;
        let rows: Vec<Row> = serde_json::from_slice(&bytes).map_err(|cause| naming(&cause))?;
        let name = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        suites.extend(Some((name, lines(&rows))).filter(|(_, lines)| !lines.is_empty()));
    }
    println!("{}", chart(&suites));
    Ok(())
}

fn lines(rows: &[Row]) -> Vec<Line> {
    let fastest = |rows: &[Row]| {
        let peers =
            rows.iter().filter(|row| row.peer.as_ref().is_some_and(|peer| !peer.starts_with('(')));
        Some((
            rows[0].case.clone(),
            peers.filter_map(|row| row.peer_ns).reduce(f64::min)? / rows[0].ours_ns,
        ))
    };
    let cases: Vec<_> = rows.chunk_by(|a, b| a.case == b.case).filter_map(fastest).collect();
    let mut lines: Vec<Line> = Vec::new();
    for (case, ratio) in &cases {
        let family = case.split('/').next().filter(|_| cases.len() > MOST_LINES).unwrap_or(case);
        match lines.iter_mut().find(|(label, _)| label == family) {
            Some((_, ratios)) => ratios.push(*ratio),
            None => lines.push((family.into(), vec![*ratio])),
        }
    }
    lines
}

fn chart(suites: &[(String, Vec<Line>)]) -> String {
    let (mut body, mut ends) = (String::new(), [TOP; 2]);
    // The longest first, each into the shorter column.
    let mut suites: Vec<_> = suites.iter().collect();
    suites.sort_by_key(|(_, lines)| std::cmp::Reverse(lines.len()));
    for (name, lines) in suites {
        let column = usize::from(ends[1] < ends[0]);
        let (left, top) = (column as f64 * COLUMN, ends[column]);
        body += &format!("<g transform='translate({left} {top})'>\n{}</g>\n", block(name, lines));
        ends[column] += (lines.len() as f64 + 2.0) * LINE;
    }
    let (width, height) = (2.0 * COLUMN + 16.0, ends[0].max(ends[1]));
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {width} {height}' width='{width}' \
         font-family='Helvetica, Arial, sans-serif' font-size='12' fill='{INK}'>\n\
         <rect width='{width}' height='{height}' rx='8' fill='#fff'/>\n\
         <text x='16' y='28' font-size='17' font-weight='bold'>Jogak beside the fastest peer</text>\n\
         <text x='16' y='48' font-size='13'>A dot is one case: the peer's time divided by ours. \
         Left of 1×, in orange, we lose.</text>\n{body}</svg>"
    )
}

fn block(name: &str, lines: &[Line]) -> String {
    let x = |ratio: f64| (150.0 + 88.0 * (ratio.clamp(0.2, 500.0) / 0.2).log10()).round();
    let color = |ratio: f64| if ratio < 1.0 { LOSS } else { WIN };
    let bottom = 5.0 + lines.len() as f64 * LINE;
    let mut svg =
        format!("<text x='16' font-size='13' font-weight='bold'>{}</text>\n", escaped(name));
    for tick in TICKS {
        let (x, stroke) = (x(tick), if tick == 1.0 { INK } else { "#e1e4e8" });
        svg += &format!("<path d='M{x} 5V{bottom}' stroke='{stroke}'/>");
        svg += &format!("<text x='{x}' text-anchor='middle' font-size='11'>{tick}×</text>\n");
    }
    for (index, (label, ratios)) in lines.iter().enumerate() {
        let y = 5.0 + (index as f64 + 0.5) * LINE;
        svg +=
            &format!("<text x='142' y='{}' text-anchor='end'>{}</text>", y + 4.0, escaped(label));
        for &ratio in ratios {
            svg += &format!(
                "<circle cx='{}' cy='{y}' r='3.5' fill='{}' opacity='.7'/>",
                x(ratio),
                color(ratio)
            );
        }
        let [least, most] =
            [f64::min, f64::max].map(|pick| ratios.iter().copied().fold(f64::NAN, pick));
        let mut range = vec![rounded(least), rounded(most)];
        range.dedup();
        let (after, range) = (x(most.max(1.0)) + 8.0, range.join("–"));
        svg += &format!(
            "<text x='{after}' y='{}' fill='{}' font-size='11'>{range}</text>\n",
            y + 4.0,
            color(least)
        );
    }
    svg
}

fn rounded(ratio: f64) -> String {
    format!("{ratio:.*}", usize::from(ratio < 10.0) + usize::from(ratio < 1.0))
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(case: &str, peer: &str, peer_ns: f64) -> Row {
        let (case, peer, peer_ns) = (case.into(), Some(peer.into()), Some(peer_ns));
        Row { case, peer, ours_ns: 2.0, peer_ns, ours_bytes: None, peer_bytes: None }
    }

    #[test]
    fn a_case_meets_its_fastest_peer_and_not_a_baseline() {
        let rows = [
            row("a/1", "(floor)", 1.0),
            row("a/1", "x", 8.0),
            row("a/1", "y", 6.0),
            row("b", "(floor)", 1.0),
        ];
        assert_eq!(lines(&rows), [("a/1".into(), vec![3.0])]);
    }

    #[test]
    fn many_cases_share_a_line_with_their_family() {
        let rows: Vec<_> =
            (0..9).map(|case| row(&format!("<{}/{case}", case / 8), "x", 1.0)).collect();
        let lines = lines(&rows);
        assert_eq!(lines, [("<0".into(), vec![0.5; 8]), ("<1".into(), vec![0.5])]);
        assert!(chart(&[("suite".into(), lines)]).contains(">&lt;1</text>"));
    }
}
