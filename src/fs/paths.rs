//! Paths as text: relative to the root, with `/` on every system. The root itself is `""`.

use std::path::{Component, Path};

/// `base/relative` with `.` and `..` worked out. A path that climbs above the root keeps its `..`.
pub fn join(base: &str, relative: &str) -> String {
    if is_clean(base) && is_clean(relative) {
        let slash = if base.is_empty() || relative.is_empty() {
            ""
        } else {
            "/"
        };
        return [base, slash, relative].concat();
    }
    let mut joined = String::with_capacity(base.len() + relative.len() + 1);
    for part in base.split('/').chain(relative.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." if !matches!(file_name(&joined), "" | "..") => {
                joined.truncate(parent(&joined).len());
            }
            _ if joined.is_empty() => joined.push_str(part),
            _ => joined.extend(["/", part]),
        }
    }
    joined
}

/// True for most paths, and only for those that have no backslash and no step that is empty, `.` or `..`.
fn is_clean(path: &str) -> bool {
    let mut previous = b'/';
    let has_odd_step = path.bytes().any(|byte| {
        let before = std::mem::replace(&mut previous, byte);
        byte == b'\\' || (byte == b'/' && matches!(before, b'/' | b'.'))
    });
    !has_odd_step && !path.ends_with(['/', '.'])
}

#[inline]
pub fn parent(path: &str) -> &str {
    &path[..last_slash(path).unwrap_or(0)]
}

/// The folders above `path`, innermost first, as far as the root, which is `""`.
pub fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(parent(path)), |folder| {
        (!folder.is_empty()).then(|| parent(folder))
    })
}

/// Each folder above `path`, outermost first, with the rest of the path from that folder.
pub fn steps(path: &str) -> impl Iterator<Item = (&str, &str)> {
    let inner = path
        .match_indices('/')
        .map(|(slash, _)| (&path[..slash], &path[slash + 1..]));
    [("", path)].into_iter().chain(inner)
}

#[inline]
pub fn file_name(path: &str) -> &str {
    last_slash(path).map_or(path, |slash| &path[slash + 1..])
}

/// A plain loop, because `rfind` sets up a search that a text as short as a path does not repay.
#[inline]
fn last_slash(path: &str) -> Option<usize> {
    path.bytes().rposition(|byte| byte == b'/')
}

/// The rest of `path` when it lies inside `folder`.
#[inline]
pub fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    if folder.is_empty() {
        return (!climbs(path)).then_some(path);
    }
    path.strip_prefix(folder)?.strip_prefix('/')
}

pub fn is_below_any(path: &str, folders: &[String]) -> bool {
    folders.iter().any(|folder| below(path, folder).is_some())
}

/// Whether `path` is `folder` itself or lies inside it.
pub fn is_within(path: &str, folder: &str) -> bool {
    path == folder || below(path, folder).is_some()
}

/// The innermost folder that both are within.
pub fn common_folder<'a>(one: &'a str, other: &'a str) -> &'a str {
    let mut folders = [one].into_iter().chain(folders_above(one));
    folders
        .find(|folder| is_within(other, folder))
        .unwrap_or_default()
}

/// The folder in which `tail` leads to `path`: `a` for `a/b/c` and `b/c`.
#[inline]
pub fn before<'a>(path: &'a str, tail: &str) -> Option<&'a str> {
    let (rest, end) = path.split_at_checked(path.len().checked_sub(tail.len())?)?;
    // Looking for the slash first spares most comparisons.
    let folder = if rest.is_empty() {
        rest
    } else {
        rest.strip_suffix('/')?
    };
    (end == tail).then_some(folder)
}

/// What lies above and below the last `folder` on the way to `path`: `a` and `d` for `a/b/c/d` and `b/c`.
pub fn around_last<'a>(path: &'a str, folder: &str) -> Option<(&'a str, &'a str)> {
    folders_above(path).find_map(|above| Some((before(above, folder)?, below(path, above)?)))
}

pub fn is_among(sorted: &[String], path: &str) -> bool {
    sorted
        .binary_search_by(|known| known.as_str().cmp(path))
        .is_ok()
}

/// The run of `sorted` paths that lie inside `folder`.
pub fn all_below<'a>(sorted: &'a [String], folder: &str) -> &'a [String] {
    if folder.is_empty() {
        return sorted;
    }
    let prefix = [folder, "/"].concat();
    let rest = &sorted[sorted.partition_point(|path| *path < prefix)..];
    // Most runs are short, so the end is looked for near the start first.
    let mut reach = 1;
    while rest
        .get(reach)
        .is_some_and(|path| path.starts_with(&prefix))
    {
        reach *= 2;
    }
    &rest[..rest[..reach.min(rest.len())].partition_point(|path| path.starts_with(&prefix))]
}

/// How many folders down from the root a path is.
pub fn depth(path: &str) -> usize {
    path.split('/').filter(|step| !step.is_empty()).count()
}

pub fn extension(path: &str) -> Option<&str> {
    file_name(path)
        .rsplit_once('.')
        .map(|(_, extension)| extension)
}

/// Whether a path leaves the folder that it counts from. On Windows, one that names a drive does.
#[inline]
pub fn climbs(path: &str) -> bool {
    path == ".."
        || path.starts_with("../")
        || (cfg!(windows) && path.as_bytes().get(1) == Some(&b':'))
}

/// Absolute on any system, so that a file means the same on all of them.
pub fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\']) || matches!(path.as_bytes(), [_, b':', b'/' | b'\\', ..])
}

/// The relative path from the folder `from` to `to`. Both are absolute, or relative to one place.
pub fn between(from: impl AsRef<Path>, to: impl AsRef<Path>) -> String {
    let whole = to.as_ref();
    let from: Vec<Component<'_>> = from.as_ref().components().collect();
    let to: Vec<Component<'_>> = whole.components().collect();
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    // No relative path leads to another drive.
    if shared == 0 && matches!(to.first(), Some(Component::Prefix(_))) {
        return join("", whole.to_string_lossy().trim_start_matches(r"\\?\"));
    }
    let up = from[shared..].iter().map(|_| "..".into());
    let down = to[shared..]
        .iter()
        .map(|part| part.as_os_str().to_string_lossy());
    join("", &up.chain(down).collect::<Vec<_>>().join("/"))
}

/// A folder as a person would write it.
pub fn shown(folder: &str) -> &str {
    if folder.is_empty() { "." } else { folder }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joining_works_out_dots_and_keeps_a_climb() {
        assert_eq!(join("a/b", "./../c\\d/"), "a/c/d");
        assert_eq!(join("a", "../../../b"), "../../b");
    }

    #[test]
    fn the_way_between_folders_goes_up_then_down() {
        assert_eq!(between("/x/docs", "/x/package.json"), "../package.json");
        assert_eq!(between("docs", "docs/global/map.json"), "global/map.json");
    }

    #[test]
    fn the_paths_in_a_folder_are_found_however_many_they_are() {
        for count in 0..10 {
            let inside: Vec<String> = (0..count).map(|number| format!("b/{number}")).collect();
            let all = [
                vec!["a/1".to_owned(), "b-c/1".to_owned()],
                inside.clone(),
                vec!["c".to_owned()],
            ]
            .concat();
            assert_eq!(all_below(&all, "b"), inside);
            assert_eq!(all_below(&inside, "b"), inside);
        }
    }

    #[test]
    fn folders_are_compared_by_whole_steps() {
        assert_eq!(common_folder("a/bc/d", "a/b"), "a");
        assert_eq!(around_last("x/b/c/y/b/c/d", "b/c"), Some(("x/b/c/y", "d")));
        assert_eq!(around_last("ab/c/d", "b/c"), None);
    }

    #[test]
    fn a_folder_with_a_longer_name_is_not_below() {
        assert_eq!(below("skills-old/a", "skills"), None);
        assert_eq!(below("skills/a", "skills"), Some("a"));
    }
}
