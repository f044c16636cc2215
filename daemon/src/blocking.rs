//! Work that may block runs on another thread, so that the daemon keeps answering.

/// Runs `work` on a thread of the blocking pool. It runs to its end even if nobody awaits it.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await {
        Ok(result) => result,
        Err(error) if error.is_panic() => std::panic::resume_unwind(error.into_panic()),
        // Work is cancelled only as the daemon exits.
        Err(_) => std::future::pending().await,
    }
}
