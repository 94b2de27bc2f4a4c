//! Types that own no handle, and so may be a field with no attribute.

use crate::cycle::{Link, assert_leaf};
use std::sync::atomic;
use std::{
    any, char, cmp, convert, ffi, fmt, fs, hash, io, marker, mem, net, num, path, process, str,
    sync, thread, time,
};

/// The types need not be constructible here: it is enough that a field can have them.
macro_rules! leaves {
    ($($ty:ty),+ $(,)?) => {
        $(assert_leaf(None::<Box<$ty>>);)+
    };
}

#[test]
fn primitives_and_text() {
    leaves! { (), bool, char, f32, f64, u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize }
    leaves! { str, String, ffi::CStr, ffi::CString, ffi::OsStr, ffi::OsString, path::Path, path::PathBuf }
    leaves! {
        num::NonZeroU8, num::NonZeroU16, num::NonZeroU32, num::NonZeroU64, num::NonZeroU128,
        num::NonZeroI8, num::NonZeroI16, num::NonZeroI32, num::NonZeroI64, num::NonZeroI128,
        num::NonZeroUsize, num::NonZeroIsize, num::FpCategory,
    }
}

#[test]
fn markers_and_errors() {
    leaves! {
        any::TypeId, cmp::Ordering, convert::Infallible, marker::PhantomPinned,
        marker::PhantomData<Link>, mem::Discriminant<Option<Link>>, hash::DefaultHasher,
        hash::RandomState, hash::BuildHasherDefault<hash::DefaultHasher>, std::alloc::Layout,
        std::panic::Location<'static>, std::backtrace::Backtrace, std::task::Waker,
    }
    leaves! {
        fmt::Error, io::Error, num::ParseFloatError, num::ParseIntError, num::TryFromIntError,
        char::ParseCharError, str::ParseBoolError, str::Utf8Error, std::string::FromUtf8Error,
        std::collections::TryReserveError, std::env::VarError, net::AddrParseError,
    }
}

#[test]
fn the_operating_system() {
    leaves! { time::Duration, time::Instant, time::SystemTime, time::SystemTimeError }
    leaves! {
        net::IpAddr, net::Ipv4Addr, net::Ipv6Addr, net::SocketAddr, net::SocketAddrV4,
        net::SocketAddrV6, net::Shutdown, net::TcpListener, net::TcpStream, net::UdpSocket,
    }
    leaves! {
        io::Empty, io::ErrorKind, io::Repeat, io::SeekFrom, io::Sink, io::Stderr, io::Stdin,
        io::Stdout, fs::DirBuilder, fs::DirEntry, fs::File, fs::FileTimes, fs::FileType,
        fs::Metadata, fs::OpenOptions, fs::Permissions, fs::ReadDir,
    }
    leaves! {
        process::Child, process::ChildStderr, process::ChildStdin, process::ChildStdout,
        process::Command, process::ExitCode, process::ExitStatus, process::Output, process::Stdio,
    }
    #[cfg(unix)]
    leaves! {
        std::os::fd::OwnedFd, std::os::unix::net::UnixDatagram, std::os::unix::net::UnixListener,
        std::os::unix::net::UnixStream,
    }
}

#[test]
fn threads_and_atomics() {
    leaves! {
        sync::Barrier, sync::Condvar, sync::Once, thread::Thread, thread::ThreadId,
        thread::JoinHandle<u8>, atomic::Ordering, atomic::AtomicBool, atomic::AtomicPtr<Link>,
        atomic::AtomicI8, atomic::AtomicI16, atomic::AtomicI32, atomic::AtomicI64,
        atomic::AtomicU8, atomic::AtomicU16, atomic::AtomicU32, atomic::AtomicU64,
        atomic::AtomicIsize, atomic::AtomicUsize,
    }
}

#[test]
fn function_pointers() {
    leaves! {
        fn(), fn(Link) -> Link, fn(u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8),
        unsafe fn(u8), extern "C" fn(u8) -> u8, unsafe extern "C" fn(u8),
        fn(&str) -> usize, fn(&mut Link, &[Link]) -> Link, fn(u8, &u8, &mut u8, &u8),
        fn(&str) -> &str, fn(&mut Link) -> &mut u8,
    }
}
