//! The child process: the only place where a driver or a loader is ever loaded.
//!
//! It makes the calls that it is asked to and decides nothing, so that all knowledge survives it.

mod images;
mod kernel;
mod null_platform;
mod objects;
pub mod protocol;
mod query;

use std::io::{self, BufRead, BufReader, Write};

use serde::Serialize;

use crate::sys::process;
use objects::Objects;
use protocol::{Frame, RawAnswer, Request};

pub fn main(parent: u32) -> ! {
    if let Err(error) = serve(parent) {
        eprintln!("worker: {error}");
    }
    process::leave()
}

fn serve(parent: u32) -> io::Result<()> {
    let channel = process::become_worker(parent)?;
    let mut replies = Replies(channel.writer);
    replies.send(())?;
    let mut objects = Objects::default();
    for line in BufReader::new(channel.reader).lines() {
        answer(serde_json::from_str(&line?)?, &mut objects, &mut replies)?;
    }
    Ok(())
}

fn answer(request: Request, objects: &mut Objects, replies: &mut Replies) -> io::Result<()> {
    match request {
        Request::Open { library, role } => replies.send(objects.open(&library, role)),
        Request::ListPlatforms => replies.send(objects.list_platforms()),
        Request::AddNullPlatform => {
            objects.add_null_platform();
            replies.send(())
        }
        Request::DriverFiles => replies.send(objects.driver_files()),
        Request::LoadedFiles(libraries) => replies.send(objects::loaded_files(&libraries)),
        Request::DescribeLoader => replies.send(objects.describe_loader()),
        Request::ListDevices(platform) => replies.send(objects.list_devices(platform)),
        Request::ListOfflineDevices(platform) => {
            replies.send(objects.list_offline_devices(platform))
        }
        Request::Query { target, codes } => codes.into_iter().try_for_each(|code| {
            replies.send(RawAnswer::from(query::answer(objects, target, code)))
        }),
        Request::Kernel { device, job } => {
            // If a stage cannot be announced, the reply fails in the same way.
            let outcome = kernel::attempt(objects, device, &job, |stage| {
                drop(replies.frame(&Frame::<()>::Stage(stage)));
            });
            replies.send(outcome)
        }
        Request::ImageFormats(device) => replies.send(images::formats(objects, device)),
        Request::NullName => replies.send(null_platform::name(objects)),
        Request::NullDevices => replies.send(null_platform::platform_of_devices(objects)),
        Request::NullContext(platform) => replies.send(null_platform::context(objects, platform)),
        Request::NullContextOfType(ty) => replies.send(null_platform::context_of_type(objects, ty)),
        Request::Leave => process::leave(),
    }
}

struct Replies(Box<dyn Write + Send>);

impl Replies {
    fn send(&mut self, reply: impl Serialize) -> io::Result<()> {
        self.frame(&Frame::Reply(reply))
    }

    fn frame(&mut self, frame: &impl Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(frame)?;
        line.push(b'\n');
        self.0.write_all(&line)
    }
}
