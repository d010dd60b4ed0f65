//! Taking the provider out of a configuration.

use std::path::Path;

use crate::block::{Kind, Marked};
use crate::error::Result;
use crate::groups::contains;
use crate::openssl::Draft;
use crate::{Edit, OpenSsl, Problem};

/// Prepares an edit that undoes [`enable`](crate::enable), byte for byte, and keeps every edit made since.
pub fn disable(openssl: &OpenSsl, config: &Path) -> Result<Edit> {
    let mut edit = Edit::open(config)?;
    edit.new = without_block(openssl, &edit.old)?;
    let settings = openssl.parse(Draft::new(edit.new.clone())?.path()).unwrap_or_default();
    if let Some(provider) = settings.latkex() {
        let reason = format!("[{}] loads latkex too, and is not in a block that `enable` wrote here", provider.section);
        return Err(Problem::Unclear(reason).into());
    }
    Ok(edit)
}

/// `text` without our block.
///
/// Later edits may lean on the block: a `MinProtocol` in a section that we linked, or a provider that works only
/// because we activated the default one. Then those links stay, as ordinary lines.
pub(crate) fn without_block(openssl: &OpenSsl, text: &[u8]) -> Result<Vec<u8>> {
    let Some(marked) = Marked::find(text)? else { return Ok(text.to_vec()) };
    let current = Draft::new(text.to_vec())?;
    let settings = openssl.parse(current.path()).unwrap_or_default();
    let is_plain = !marked.has_foreign_setting();

    // From the most to the least that could go. A setting inside the block needs the headers above it.
    let removals: &[Kind] =
        if is_plain { &[Kind::Structure, Kind::TlsLink, Kind::Latkex] } else { &[Kind::TlsLink, Kind::Latkex] };
    for &removed in removals {
        let draft = Draft::new(marked.without(removed))?;
        let same_effect =
            openssl.parse(draft.path()).is_ok_and(|new| new.others_in_effect() == settings.others_in_effect());
        if same_effect && works(openssl, &draft) {
            return Ok(draft.text);
        }
    }
    if is_plain && !works(openssl, &current) {
        // The file is broken with the block and without, and the block's removal may be the start of the repair.
        return Ok(marked.without(Kind::Structure));
    }
    Err(Problem::Unclear("other settings have come to depend on the latkex block, and would fail without it".into())
        .into())
}

fn works(openssl: &OpenSsl, draft: &Draft) -> bool {
    let trial = openssl.load_config(draft.path()).and_then(|()| openssl.try_out(draft.path(), &[], None));
    trial.is_ok_and(|trial| contains(&trial.providers, "default") && trial.own.is_ok())
}
