//! Gives freed memory back to the system. glibc would keep what one large answer has used for good.

#![allow(unsafe_code, reason = "no crate has these calls")]

/// Call once, before any thread is started.
pub fn keep_little() {
    #[cfg(target_env = "gnu")]
    // SAFETY: it takes no pointers.
    unsafe {
        // Left alone, both limits grow with the largest block that has been freed.
        nix::libc::mallopt(nix::libc::M_MMAP_THRESHOLD, 1 << 20);
        nix::libc::mallopt(nix::libc::M_TRIM_THRESHOLD, 1 << 20);
        // What is free at the end of any other thread's heap cannot be given back on request.
        nix::libc::mallopt(nix::libc::M_ARENA_MAX, 1);
    }
}

pub fn give_back() {
    #[cfg(target_env = "gnu")]
    // SAFETY: it takes no pointers.
    unsafe {
        nix::libc::malloc_trim(0);
    }
}
