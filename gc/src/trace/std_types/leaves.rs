//! Types that report no handle.

use crate::trace::macros::impl_trace;
use crate::{CollectionKind, Config, ObjectId, Report, Stats};
use std::sync::atomic;
use std::{
    any, cmp, convert, ffi, fmt, fs, hash, io, marker, mem, net, num, ops, path, process, rc, sync,
    thread, time,
};

macro_rules! leaves {
    ($($ty:ty),+ $(,)?) => {
        impl_trace! { $(impl[] for $ty;)+ }
    };
}

leaves! { (), bool, char, f32, f64, str, ffi::CStr, ffi::OsStr, path::Path }
leaves! { u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize }
leaves! {
    num::NonZeroU8, num::NonZeroU16, num::NonZeroU32, num::NonZeroU64, num::NonZeroU128,
    num::NonZeroI8, num::NonZeroI16, num::NonZeroI32, num::NonZeroI64, num::NonZeroI128,
    num::NonZeroUsize, num::NonZeroIsize, num::FpCategory,
}
leaves! {
    any::TypeId, cmp::Ordering, convert::Infallible, marker::PhantomPinned, ops::RangeFull,
    hash::DefaultHasher, hash::RandomState, std::alloc::Layout, std::panic::Location<'_>,
    std::backtrace::Backtrace,
}
leaves! {
    fmt::Error, num::ParseFloatError, num::ParseIntError, num::TryFromIntError,
    std::char::ParseCharError, std::str::ParseBoolError, std::str::Utf8Error,
    std::string::FromUtf8Error, std::collections::TryReserveError, std::env::VarError,
}
leaves! { time::Duration, time::Instant, time::SystemTime, time::SystemTimeError }
leaves! {
    net::IpAddr, net::Ipv4Addr, net::Ipv6Addr, net::SocketAddr, net::SocketAddrV4,
    net::SocketAddrV6, net::Shutdown, net::AddrParseError,
}
leaves! {
    io::Empty, io::ErrorKind, io::Repeat, io::SeekFrom, io::Sink, io::Stderr, io::Stdin, io::Stdout,
}
leaves! {
    fs::DirBuilder, fs::DirEntry, fs::FileTimes, fs::FileType, fs::Metadata,
    fs::OpenOptions, fs::Permissions,
}
leaves! {
    process::ExitCode, process::ExitStatus, process::Output, process::Stdio,
}
leaves! { sync::Barrier, sync::Condvar, sync::Once, thread::Thread, thread::ThreadId }
leaves! { atomic::Ordering }
leaves! { CollectionKind, Config, ObjectId, Report, Stats }

/// These hold a resource that is scarcer than memory.
macro_rules! descriptors {
    ($($ty:ty),+ $(,)?) => {
        impl_trace! { $(impl[] for $ty, opaque = true;)+ }
    };
}

descriptors! {
    fs::File, fs::ReadDir, net::TcpListener, net::TcpStream, net::UdpSocket,
    process::Child, process::ChildStderr, process::ChildStdin, process::ChildStdout,
}
#[cfg(windows)]
descriptors! { std::os::windows::io::OwnedHandle, std::os::windows::io::OwnedSocket }
#[cfg(unix)]
descriptors! {
    std::os::fd::OwnedFd, std::os::unix::net::UnixDatagram, std::os::unix::net::UnixListener,
    std::os::unix::net::UnixStream,
}

#[cfg(target_has_atomic = "8")]
leaves! { atomic::AtomicBool, atomic::AtomicI8, atomic::AtomicU8 }
#[cfg(target_has_atomic = "16")]
leaves! { atomic::AtomicI16, atomic::AtomicU16 }
#[cfg(target_has_atomic = "32")]
leaves! { atomic::AtomicI32, atomic::AtomicU32 }
#[cfg(target_has_atomic = "64")]
leaves! { atomic::AtomicI64, atomic::AtomicU64 }
#[cfg(target_has_atomic = "ptr")]
impl_trace! {
    impl[] for atomic::AtomicIsize;
    impl[] for atomic::AtomicUsize;
    impl[T] for atomic::AtomicPtr<T>;
}

// These own no `T`. A reference must be `'static`, so that a hand-written impl that traces `&&T` by
// mistake fails to compile, where it would leak.
impl_trace! {
    impl[T: ?Sized] for &'static T;
    impl[T: ?Sized] for marker::PhantomData<T>;
    impl[T: ?Sized] for rc::Weak<T>;
    impl[T: ?Sized] for sync::Weak<T>;
    impl[T] for mem::Discriminant<T>;
    impl[T] for hash::BuildHasherDefault<T>;
}

// These hide contents that are `Send`, and may be the last to drop them. A thread cannot be spawned
// with a result that is not.
impl_trace! {
    impl[T] for thread::JoinHandle<T>, opaque = true;
    impl[] for io::Error, opaque = true;
    impl[] for process::Command, opaque = true;
    impl[] for std::task::Waker, opaque = true;
}

impl_trace!(impl[] for String, allocates[] => |text, walk| walk.buffer(text.capacity()));
impl_trace!(impl[] for ffi::OsString, allocates[] => |text, walk| walk.buffer(text.capacity()));
impl_trace!(impl[] for path::PathBuf, allocates[] => |path, walk| walk.buffer(path.capacity()));
impl_trace!(impl[] for ffi::CString, allocates[] => |text, walk| walk.buffer(text.as_bytes_with_nul().len()));
