//! The files of a store, and what each request does to them.

use std::collections::{BTreeMap, HashMap};

use nativesource::files::Store;
use nativesource::wire::FileCall;
use nativesource::wire::files::{self as messages, Entry, Failure, FileReply};

use crate::FailureKind::{AlreadyExists, NotFound, Other};
use crate::failure;
use crate::function::Buffers;

#[derive(Default)]
pub(crate) struct Tree {
    store: Store,
    /// Each with its version.
    files: BTreeMap<String, (Vec<u8>, i64)>,
    open: HashMap<i64, Open>,
    /// Numbers both versions and open files.
    last_number: i64,
}

enum Open {
    Input(Entry),
    Output { location: String, bytes: Vec<u8> },
}

impl Tree {
    pub fn new(store: Store) -> Self {
        Self {
            store,
            ..Self::default()
        }
    }

    pub fn put(&mut self, location: String, bytes: Vec<u8>) {
        self.last_number += 1;
        self.files.insert(location, (bytes, self.last_number));
    }

    pub fn get(&self, location: &str) -> Option<&[u8]> {
        self.files.get(location).map(|(bytes, _)| &bytes[..])
    }

    pub fn locations(&self) -> Vec<String> {
        self.files.keys().cloned().collect()
    }

    pub fn open_files(&self) -> usize {
        self.open.len()
    }

    pub fn location_of(&self, file: i64) -> String {
        match self.open.get(&file) {
            Some(Open::Input(Entry { location, .. }) | Open::Output { location, .. }) => {
                location.clone()
            }
            None => String::new(),
        }
    }

    pub fn close(&mut self, file: i64) {
        if let Some(Open::Output { location, .. }) = self.open.remove(&file)
            && !self.store.atomic_create
        {
            self.files.remove(&location);
        }
    }

    pub fn answer(&mut self, call: FileCall, buffers: Buffers) -> Result<FileReply, Failure> {
        let mut reply = FileReply::default();
        match call {
            FileCall::Status(it) => reply.entries.extend(self.status(&it.location)),
            FileCall::List(it) => reply.entries = self.list(&it.location, it.recursive),
            FileCall::Open(it) => {
                let mut entry = it.file.unwrap_or_default();
                // As on an object store, only a read finds out that a given version is gone.
                if entry.version.is_empty() {
                    entry = (self.file(&entry.location)).ok_or_else(|| missing(&entry.location))?;
                }
                reply.entries.push(entry.clone());
                reply.file = self.keep(Open::Input(entry));
            }
            FileCall::Read(it) => self.read(&it, &buffers)?,
            FileCall::Create(messages::Create { location }) => {
                if !self.store.atomic_create {
                    self.put(location.clone(), Vec::new());
                }
                let bytes = Vec::new();
                reply.file = self.keep(Open::Output { location, bytes });
            }
            FileCall::Write(it) => {
                let Some(Open::Output { location, bytes }) = self.open.get_mut(&it.file) else {
                    return Err(not_open(it.file));
                };
                let start = bytes.len();
                buffers.contents().for_each(|more| bytes.extend(more));
                let shown = self.files.get_mut(location);
                if let Some((shown, version)) = shown.filter(|_| !self.store.atomic_create) {
                    self.last_number += 1;
                    shown.extend(&bytes[start..]);
                    *version = self.last_number;
                }
            }
            FileCall::Finish(it) => match self.open.remove(&it.file) {
                Some(Open::Output { location, bytes }) => self.put(location, bytes),
                _ => return Err(not_open(it.file)),
            },
            FileCall::Close(it) => self.close(it.file),
            FileCall::Rename(it) => self.rename(&it.from, &it.to)?,
            FileCall::Delete(it) => drop(self.remove(&it.location)),
            FileCall::DescribeStore(_) => {
                reply.store = Some(messages::Store {
                    atomic_rename: self.store.atomic_rename,
                    atomic_create: self.store.atomic_create,
                });
            }
        }
        Ok(reply)
    }

    fn keep(&mut self, file: Open) -> i64 {
        self.last_number += 1;
        self.open.insert(self.last_number, file);
        self.last_number
    }

    fn file(&self, location: &str) -> Option<Entry> {
        self.files.get(location).map(|(bytes, version)| Entry {
            location: location.into(),
            is_directory: false,
            size: bytes.len() as i64,
            version: version.to_string(),
        })
    }

    /// The locations of the files in a directory, at any depth.
    fn below(&self, directory: &str) -> impl Iterator<Item = &String> {
        let prefix = prefix_of(directory);
        let later = self.files.range(prefix.clone()..).map(|(name, _)| name);
        later.take_while(move |name| name.starts_with(&prefix))
    }

    fn status(&self, location: &str) -> Option<Entry> {
        let as_directory = || self.below(location).next().map(|_| directory(location));
        self.file(location).or_else(as_directory)
    }

    /// In reverse, so that nothing comes to rely on an order.
    fn list(&self, location: &str, recursive: bool) -> Vec<Entry> {
        let start = prefix_of(location).len();
        let entry = |name: &String| match name[start..].find('/') {
            Some(length) if !recursive => Some(directory(&name[..start + length])),
            _ => self.file(name),
        };
        let mut entries = Vec::from_iter(self.below(location).filter_map(entry));
        entries.dedup();
        entries.reverse();
        entries
    }

    fn read(&self, read: &messages::Read, buffers: &Buffers) -> Result<(), Failure> {
        let Some(Open::Input(opened)) = self.open.get(&read.file) else {
            return Err(not_open(read.file));
        };
        let location = &opened.location;
        let bytes = self.get(location).ok_or_else(|| missing(location))?;
        if self.file(location).as_ref() != Some(opened) {
            return Err(failure(Other, format!("{location} has changed")));
        }
        let rest = |offset| bytes.get(offset as usize..).unwrap_or_default();
        let mut offsets = read.offsets.iter().enumerate();
        match offsets.all(|(index, &offset)| buffers.fill(index, rest(offset))) {
            true => Ok(()),
            false => Err(failure(Other, format!("{location} ends too early"))),
        }
    }

    fn rename(&mut self, from: &str, to: &str) -> Result<(), Failure> {
        if self.status(to).is_some() {
            return Err(failure(AlreadyExists, format!("{to} exists")));
        }
        self.status(from).ok_or_else(|| missing(from))?;
        for (name, file) in self.remove(from) {
            self.files.insert(name.replacen(from, to, 1), file);
        }
        Ok(())
    }

    fn remove(&mut self, location: &str) -> Vec<(String, (Vec<u8>, i64))> {
        let names = Vec::from_iter(self.below(location).cloned().chain([location.into()]));
        let removed = names.iter().filter_map(|it| self.files.remove_entry(it));
        removed.collect()
    }
}

fn prefix_of(directory: &str) -> String {
    format!("{}/", directory.strip_suffix('/').unwrap_or(directory))
}

fn directory(location: &str) -> Entry {
    Entry {
        location: location.into(),
        is_directory: true,
        ..Entry::default()
    }
}

fn missing(location: &str) -> Failure {
    failure(NotFound, format!("{location} does not exist"))
}

fn not_open(file: i64) -> Failure {
    failure(Other, format!("the file {file} is not open for that"))
}
