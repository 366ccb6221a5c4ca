//! The worker: a child process, which is the only place where a driver or a loader is loaded. Under
//! `--in-process` the same code runs on a thread.
//!
//! The worker reads requests (see [`protocol`]), makes the OpenCL calls that they ask for, and
//! replies. It makes no decisions, so nothing is lost if a driver kills it. The main process's side
//! is [`crate::supervise`].

mod checks;
mod images;
mod kernel;
mod null_platform;
mod objects;
pub mod protocol;
mod query;
mod replies;

use std::io::{self, BufRead, BufReader, PipeReader, PipeWriter, Read};

use objects::Objects;
use protocol::*;
use replies::Replies;

use crate::sys::{Library, RetryOnWouldBlock, Visibility, opencl, process};

/// The parent's process id, if this process was started as a worker.
pub fn parent_id_if_worker() -> Option<u32> {
    let arguments: Vec<_> = std::env::args_os().collect();
    match &arguments[..] {
        [_, first, parent] if first == ARGUMENT => parent.to_str()?.parse().ok(),
        _ => None,
    }
}

/// Serves requests until told to leave, and then ends the process. `parent` is the main process's
/// id.
pub fn main(parent: u32) -> ! {
    let served = process::become_worker(parent).and_then(|channel| {
        let replies = Replies::new(Box::new(RetryOnWouldBlock(channel.writer)));
        #[cfg(windows)]
        replies.report_exceptions();
        let on_panic = replies.clone();
        std::panic::set_hook(Box::new(move |panic| {
            on_panic.report_bug(panic.to_string());
            process::exit_worker()
        }));
        serve(RetryOnWouldBlock(channel.reader), replies)
    });
    if let Err(error) = served {
        eprintln!("worker: {error}");
    }
    process::exit_worker()
}

/// Serves requests on this thread, for `--in-process`. Unlike [`main`], it does not change the
/// process's signal handlers or streams, and does not end the process.
pub(crate) fn serve_in_this_process(requests: PipeReader, replies: PipeWriter) -> io::Result<()> {
    let served = serve(requests, Replies::new(Box::new(replies)));
    // The hook that `serve` installed holds the reply pipe open. Replacing the hook closes the
    // pipe, which tells the other side that we have finished.
    opencl::after_each_call(|| {});
    served
}

fn serve(requests: impl Read, replies: Replies) -> io::Result<()> {
    let after_call = replies.clone();
    opencl::after_each_call(move || after_call.send_heartbeat());
    replies.send(&Greeting::Reply(VERSION.into()))?;
    let mut objects = Objects::default();
    for line in BufReader::new(requests).lines() {
        match serde_json::from_str(&line?) {
            Ok(Message::Leave) => break,
            Ok(message) => answer(message, &mut objects, &replies)?,
            Err(error) => replies.report_bug(format!("a worker cannot read its request: {error}")),
        }
    }
    Ok(())
}

/// Carries out one request, and sends its progress and its reply.
fn answer(message: Message, objects: &mut Objects, replies: &Replies) -> io::Result<()> {
    use Message as M;
    match message {
        M::Open(open) => replies.reply_to(&open, objects.open(&open.library, open.role)),
        M::Preload(preload) => {
            let _ = Library::open(&preload.library, Visibility::Global);
            replies.reply_to(&preload, ())
        }
        M::ListPlatforms(list) => replies.reply_to(&list, objects.list_platforms()),
        M::AddNullPlatform(add) => {
            objects.add_null_platform();
            replies.reply_to(&add, ())
        }
        M::DriverFiles(files) => replies.reply_to(&files, objects.driver_files()),
        M::LoadedFiles(files) => replies.reply_to(&files, objects::loaded_files(&files.libraries)),
        M::Ping(ping) => replies.reply_to(&ping, ()),
        M::OpenNode(open) => {
            let opened = std::fs::File::options().read(true).write(true).open(&open.path);
            replies.reply_to(&open, opened.err().map(|error| error.to_string()))
        }
        M::DescribeLoader(describe) => replies.reply_to(&describe, objects.describe_loader()),
        M::ListDevices(list) => replies.reply_to(&list, objects.list_devices(list.platform)),
        M::ListOfflineDevices(list) => {
            replies.reply_to(&list, objects.list_offline_devices(list.platform))
        }
        M::Queries(queries) => {
            for &code in &queries.codes {
                replies.progress(&queries, query::answer(objects, queries.target, code).into());
            }
            replies.reply_to(&queries, ())
        }
        M::BuildKernel(build) => {
            let announce = |stage| replies.progress(&build, stage);
            replies.reply_to(&build, kernel::attempt(objects, build.device, &build.job, announce))
        }
        M::CheckFeatures(check) => replies
            .reply_to(&check, checks::run(objects, &check, &|step| replies.progress(&check, step))),
        M::ImageFormats(list) => replies.reply_to(&list, images::formats(objects, list.device)),
        M::NullName(name) => replies.reply_to(&name, null_platform::name(objects)),
        M::NullDevices(list) => {
            replies.reply_to(&list, null_platform::platform_of_devices(objects))
        }
        M::NullContext(create) => {
            replies.reply_to(&create, null_platform::context(objects, create.platform))
        }
        M::NullContextOfType(create) => {
            replies.reply_to(&create, null_platform::context_of_type(objects, create.device_type))
        }
        M::Leave => Ok(()),
    }
}
