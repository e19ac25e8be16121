//! The network between Docket and the stand-in, where a test decides each request's fate.

use std::sync::Mutex;
use std::task::Poll;

use async_trait::async_trait;
use bytes::Bytes;
use docket_core::ports::{Http, HttpError, HttpLimits};
use docket_standins::InProcess;
use http::{Request, Response};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Arrives,
    ResponseLost,
    CrashBefore,
    CrashAfter,
    /// The worker dies, and its request arrives at [`Wire::release`].
    Delayed,
    /// The worker stalls just before sending, and carries on when the office wakes it.
    Stalled,
}

type Judge = Box<dyn FnMut(usize, &Request<Bytes>) -> Fate + Send>;

pub struct Wire {
    google: InProcess,
    judge: Mutex<(usize, Judge)>,
    delayed: Mutex<Vec<Request<Bytes>>>,
    /// What has just befallen the worker that is being polled.
    pub mishap: Mutex<Option<Fate>>,
}

impl Wire {
    pub fn new(google: InProcess) -> Self {
        let judge: Judge = Box::new(|_, _| Fate::Arrives);
        Self {
            google,
            judge: Mutex::new((0, judge)),
            delayed: Mutex::default(),
            mishap: Mutex::default(),
        }
    }

    /// Calls are numbered from zero, starting now.
    pub fn judge(&self, judge: impl FnMut(usize, &Request<Bytes>) -> Fate + Send + 'static) {
        *self.judge.lock().unwrap() = (0, Box::new(judge));
    }

    /// Applies to the next request whose method, address or body contains the text.
    pub fn next(&self, text: &'static str, mut fate: impl FnMut() -> Fate + Send + 'static) {
        let mut is_spent = false;
        self.judge(move |_, request| {
            let is_next = !is_spent && describe(request).contains(text);
            is_spent |= is_next;
            if is_next { fate() } else { Fate::Arrives }
        });
    }

    pub fn calls(&self) -> usize {
        self.judge.lock().unwrap().0
    }

    /// Delivers the delayed requests, and returns their statuses.
    pub fn release(&self) -> Vec<u16> {
        let send =
            |request| futures::executor::block_on(self.google.send(request, HttpLimits::API));
        let delayed = std::mem::take(&mut *self.delayed.lock().unwrap());
        delayed.into_iter().map(|request| send(request).unwrap().status().as_u16()).collect()
    }
}

pub fn describe(request: &Request<Bytes>) -> String {
    let body = &request.body()[..request.body().len().min(2000)];
    format!("{} {} {}", request.method(), request.uri(), String::from_utf8_lossy(body))
}

#[async_trait]
impl Http for Wire {
    async fn send(
        &self,
        request: Request<Bytes>,
        limits: HttpLimits,
    ) -> Result<Response<Bytes>, HttpError> {
        let_others_run().await;
        let fate = {
            let (calls, judge) = &mut *self.judge.lock().unwrap();
            *calls += 1;
            judge(*calls - 1, &request)
        };
        match fate {
            Fate::Arrives => return self.google.send(request, limits).await,
            Fate::ResponseLost => {
                self.google.send(request, limits).await?;
                return Err(HttpError::Interrupted("the connection was reset".into()));
            }
            Fate::Stalled => {
                *self.mishap.lock().unwrap() = Some(fate);
                let_others_run().await;
                return self.google.send(request, limits).await;
            }
            Fate::CrashBefore => {}
            Fate::CrashAfter => drop(self.google.send(request, limits).await),
            Fate::Delayed => self.delayed.lock().unwrap().push(request),
        }
        *self.mishap.lock().unwrap() = Some(fate);
        std::future::pending().await
    }
}

async fn let_others_run() {
    let mut has_yielded = false;
    std::future::poll_fn(|context| {
        context.waker().wake_by_ref();
        if std::mem::replace(&mut has_yielded, true) { Poll::Ready(()) } else { Poll::Pending }
    })
    .await;
}
