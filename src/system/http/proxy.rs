//! Which proxy a request goes through.

use std::net::IpAddr;

use ureq::Proxy;
use ureq::http::Uri;

use crate::system::environment::variable;

/// ureq would take the first proxy variable that is set, whatever scheme it is for.
pub fn for_uri(uri: &Uri) -> Result<Option<Proxy>, ureq::Error> {
    let exemptions = ["no_proxy", "NO_PROXY"].into_iter().find_map(variable).unwrap_or_default();
    if is_exempt(uri.host().unwrap_or_default(), &exemptions) {
        return Ok(None);
    }
    let of_scheme = format!("{}_proxy", uri.scheme_str().unwrap_or_default());
    let names = [of_scheme.to_uppercase(), of_scheme, "ALL_PROXY".into(), "all_proxy".into()];
    names.iter().find_map(|name| variable(name)).map(|url| Proxy::new(&url)).transpose()
}

/// Reads the list as curl does, so a name is never resolved to see whether a range holds it.
/// Wildcards are more than curl knows, but lists that were written for other programs have them.
fn is_exempt(host: &str, exemptions: &str) -> bool {
    let host = host.trim_end_matches('.').to_ascii_lowercase();
    let address = parse_address(&host);
    let covers = |entry: &str| match (entry.strip_prefix('*'), entry.strip_suffix('*'), address) {
        (Some(end), ..) => host.ends_with(end),
        (_, Some(start), _) => host.starts_with(start),
        (.., Some(_)) if entry.ends_with('.') => host.starts_with(entry),
        (.., Some(address)) => is_in_range(address, entry).unwrap_or(false),
        (.., None) => host
            .strip_suffix(entry.trim_matches('.'))
            .is_some_and(|rest| rest.is_empty() || rest.ends_with('.')),
    };
    let exemptions = exemptions.to_ascii_lowercase();
    exemptions.split(',').flat_map(str::split_whitespace).any(covers)
}

fn parse_address(text: &str) -> Option<IpAddr> {
    text.trim_matches(['[', ']']).parse().ok()
}

/// Gives `None` if `range` is neither an address nor a range of the same family.
fn is_in_range(address: IpAddr, range: &str) -> Option<bool> {
    let (network, length) = range.split_once('/').map_or((range, None), |(a, b)| (a, Some(b)));
    let (differing_bits, width): (u128, u32) = match (address, parse_address(network)?) {
        (IpAddr::V4(a), IpAddr::V4(b)) => ((a.to_bits() ^ b.to_bits()).into(), 32),
        (IpAddr::V6(a), IpAddr::V6(b)) => (a.to_bits() ^ b.to_bits(), 128),
        _ => return None,
    };
    let length = length.map_or(Some(width), |length| length.parse().ok())?;
    Some(differing_bits.checked_shr(width.checked_sub(length)?).unwrap_or(0) == 0)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_list_exempts_the_hosts_that_it_covers() {
        let rows: [(&str, &[&str], &[&str]); 13] = [
            ("example.com", &["example.com", "a.b.Example.com."], &["anexample.com", "com"]),
            (".EXAMPLE.com.", &["example.com", "a.example.com"], &["example.com.test"]),
            (" a.test , b.test\tc.test,,", &["a.test", "b.test", "c.test"], &["d.test"]),
            ("10.16.0.0/12", &["10.16.0.1", "10.31.255.255"], &["10.32.0.0", "10.15.0.1", "[::1]"]),
            ("10.0.0.1", &["10.0.0.1"], &["10.0.0.11", "110.0.0.1"]),
            ("0.0.1, 10.0.0.0/33, 10.0.0.1/, 10.0.0.1/x", &[], &["10.0.0.1"]),
            ("fd00::/8, ::1", &["[fd12::1]", "[0:0::1]"], &["[fe00::1]", "0.0.0.1"]),
            ("[::1]", &["[::1]"], &["[::2]"]),
            ("::/0", &["[fd12::1]"], &["10.0.0.1", "example.com"]),
            ("*", &["example.com", "10.0.0.1"], &[]),
            ("*.example.com", &["a.example.com"], &["example.com"]),
            ("10.*, 192.168.", &["10.1.2.3", "192.168.0.1"], &["110.1.2.3"]),
            (". ,", &[], &["example.com", "10.0.0.1"]),
        ];
        for (list, exempt, proxied) in rows {
            for host in exempt.iter().chain(proxied) {
                assert_eq!(super::is_exempt(host, list), exempt.contains(host), "{host} in {list}");
            }
        }
    }
}
