//! Paths within the repository, as text with forward slashes. The root is the empty string.

pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// `relative` as seen from `folder`, without `.` and `..`. A path that leaves the repository keeps its `..`.
pub fn join(folder: &str, relative: &str) -> String {
    let mut path = String::with_capacity(folder.len() + relative.len() + 1);
    path.push_str(folder);
    for part in relative.split('/') {
        match part {
            "" | "." => {}
            ".." if !path.is_empty() && !path.ends_with("..") => path.truncate(folder_of(&path).len()),
            _ if path.is_empty() => path.push_str(part),
            _ => path.extend(["/", part]),
        }
    }
    path
}

/// What follows `folder` in `path`, if it lies there.
pub fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    match path.strip_prefix(folder)? {
        rest if folder.is_empty() || rest.is_empty() => Some(rest),
        rest => rest.strip_prefix('/'),
    }
}

/// The value of the pattern that fits `text` best, and what its `*` stands for. The longest prefix wins.
pub fn match_pattern<'a, 't, T>(patterns: impl Iterator<Item = (&'a str, T)>, text: &'t str) -> Option<(T, &'t str)> {
    let fitting = patterns.filter_map(|(pattern, value)| match pattern.split_once('*') {
        None => (pattern == text).then_some((usize::MAX, value, "")),
        Some((prefix, suffix)) => Some((prefix.len(), value, text.strip_prefix(prefix)?.strip_suffix(suffix)?)),
    });
    fitting.max_by_key(|(rank, ..)| *rank).map(|(_, value, star)| (value, star))
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
