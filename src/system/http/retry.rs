//! When to try again.

use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::Response;

pub const ATTEMPTS: u32 = 5;
/// A service that asks for a longer wait is better served by a later run.
pub const LONGEST_WAIT: Duration = Duration::from_secs(120);

/// Doubles with each failure, and varies, so that two runs that have collided do not again.
pub fn pause(failures: u32) -> Duration {
    let base = 125 << failures.min(5);
    Duration::from_millis(base + RandomState::new().hash_one(failures) % base)
}

/// How long to wait before asking again, if the answer may then be another.
pub fn wait_after(response: &Response, failures: u32) -> Option<Duration> {
    let asked = asked_wait(response).or_else(|| secondary_limit_wait(response, failures));
    match response.status {
        408 | 429 | 500 | 502..=504 => Some(asked.unwrap_or_else(|| pause(failures))),
        // This is how GitHub reports some of its rate limits.
        403 => asked,
        _ => None,
    }
}

/// GitHub may name such a limit only in words. It then wants a minute, and more each time.
fn secondary_limit_wait(response: &Response, failures: u32) -> Option<Duration> {
    let names_it = || {
        let said = String::from_utf8_lossy(&response.body);
        ["secondary rate limit", "abuse detection"].iter().any(|words| said.contains(words))
    };
    (matches!(response.status, 403 | 429) && names_it())
        .then(|| Duration::from_secs(30 << failures.min(ATTEMPTS)))
}

fn asked_wait(response: &Response) -> Option<Duration> {
    let until = |time: SystemTime| time.duration_since(SystemTime::now()).unwrap_or_default();
    let seconds = |text: &str| text.trim().parse().ok().map(Duration::from_secs);
    match response.header("retry-after") {
        Some(text) => seconds(text).or_else(|| {
            let date = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text).ok()?;
            UNIX_EPOCH
                .checked_add(Duration::from_secs(date.as_second().try_into().ok()?))
                .map(until)
        }),
        None if response.header("x-ratelimit-remaining") == Some("0") => {
            UNIX_EPOCH.checked_add(seconds(response.header("x-ratelimit-reset")?)?).map(until)
        }
        None => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wait(status: u16, headers: &[(&'static str, &str)]) -> Option<u64> {
        let headers =
            headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
        let response = Response {
            status,
            headers: headers.collect(),
            body: Vec::new(),
            url: "https://example.com".parse().unwrap(),
            asked: String::new(),
            secrets: Vec::new(),
        };
        wait_after(&response, 1).map(|wait| wait.as_secs())
    }

    #[test]
    fn the_wait_is_the_one_that_is_asked_for() {
        assert_eq!(wait(429, &[("retry-after", "7")]), Some(7));
        assert_eq!(wait(403, &[("retry-after", "7")]), Some(7));
        assert!(wait(503, &[("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT")]) > Some(3600));
        assert!(
            wait(403, &[("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", "4102444800")])
                > Some(3600)
        );
        assert_eq!([wait(500, &[]), wait(403, &[]), wait(404, &[])], [Some(0), None, None]);
    }
}
