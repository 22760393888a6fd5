//! One tab: its steps, and looks at its DOM through `page.js`.

use std::sync::Arc;
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use base64::Engine;
use serde_json::{Value, json};

use super::bypass::Bypass;
use super::chrome::Chrome;
use super::console::Console;
use super::link::{CallError, Link, Pending, answer, failed, send};
use super::{Moment, Page};
use crate::plan::model::check::{Assertion, Claim};
use crate::plan::model::page::{Locator, Step};
use crate::probe::cookies::Cookie;
use crate::probe::http::Message;
use crate::probe::{Fault, FaultKind, Observation, PageView, Probe, Response};

/// How many connections take the calls in turn.
const LINKS: usize = 3;

pub struct Tab {
    chrome: Arc<Chrome>,
    target: String,
    /// Carries the events, and the calls whose answers must come after them.
    listener: Link,
    links: Vec<Link>,
    console: Console,
    types_passwords: bool,
    bypass: Option<Bypass>,
    /// The address that the plan last named, whose origin the tab must not leave.
    opened: Option<reqwest::Url>,
    limit: Duration,
    deadline: Instant,
}

impl Tab {
    pub fn open(
        chrome: Arc<Chrome>,
        context: Option<&str>,
        types_passwords: bool,
    ) -> Result<Self, Fault> {
        let mut wanted = json!({ "url": "about:blank", "newWindow": true });
        if let Some(id) = context {
            wanted["browserContextId"] = id.into();
        }
        let target = answer(&send!(chrome.link, "Target.createTarget", wanted))?["targetId"]
            .as_str()
            .unwrap_or_default()
            .to_owned();
        let listener = chrome.link_to(&target)?;
        let console = Console::new(listener.listen());
        // Sent together, since each call waits its turn at the socket.
        let calls = [
            send!(listener, "Page.enable", {}),
            send!(listener, "Runtime.enable", {}),
            send!(listener, "Log.enable", {}),
            send!(listener, "Inspector.enable", {}),
            send!(listener, "Emulation.setFocusEmulationEnabled", { "enabled": true }),
            send!(listener, "Page.addScriptToEvaluateOnNewDocument", {
                "source": include_str!("page.js"),
            }),
        ];
        let links = (0..LINKS)
            .map(|_| chrome.link_to(&target))
            .collect::<Result<_, _>>()?;
        for call in &calls {
            answer(call)?;
        }
        Ok(Self {
            chrome,
            target,
            listener,
            links,
            console,
            types_passwords,
            bypass: None,
            opened: None,
            limit: Duration::ZERO,
            deadline: Instant::now(),
        })
    }

    /// With `listens`, what earlier trials' pages said is waited for, so that none of it is taken
    /// for this one's.
    pub fn begin_trial(&mut self, listens: bool) {
        if listens && self.opened.is_some() {
            self.allow(Duration::from_secs(5));
            let _ = self.catch_up();
        }
        self.opened = None;
    }

    pub fn is_usable(&mut self) -> bool {
        self.console.read();
        !self.console.is_broken
    }

    /// Silences the page for good, and says whether the tab has left no cookie and has not so much
    /// as looked at any storage.
    pub fn retire(&mut self) -> bool {
        self.allow(Duration::from_secs(5));
        let call = json!({
            "expression": "window[Symbol.for('mdaccept')]('retire')",
            "awaitPromise": true,
        });
        let is_silent = self
            .finish(|tab| send!(tab.listener, "Runtime.evaluate", call))
            .is_ok_and(|reply| reply["result"]["type"] == "string");
        is_silent
            && !self.console.may_have_stored
            && self
                .finish(|tab| send!(tab.next_link(), "Network.getAllCookies", {}))
                .is_ok_and(|stored| stored["cookies"].as_array().is_some_and(Vec::is_empty))
    }

    fn next_link(&mut self) -> &Link {
        self.links.rotate_left(1);
        &self.links[0]
    }

    /// Waits until every event so far has been read.
    fn catch_up(&mut self) -> Result<(), Fault> {
        self.wait(&send!(self.listener, "Runtime.evaluate", { "expression": "0" }))
            .map(drop)
    }

    /// The answer to a call, or the browser's refusal of it.
    fn wait(&mut self, pending: &Pending) -> Result<Result<Value, CallError>, Fault> {
        loop {
            let answer = pending.recv_timeout(Duration::from_millis(20));
            self.console.read();
            if matches!(&answer, Ok(Err(CallError::Disconnected(_)))) {
                self.chrome.knock();
                self.console.is_broken = true;
            }
            let fault = match answer {
                _ if !self.chrome.is_running() => Fault::new("the browser crashed"),
                _ if self.console.is_broken => Fault::new("the tab crashed"),
                Ok(answer) => return Ok(answer),
                Err(RecvTimeoutError::Timeout) if Instant::now() < self.deadline => continue,
                Err(_) => Fault::timeout(self.limit, "browserTimeout"),
            };
            self.console.is_broken = true;
            return Err(fault);
        }
    }

    fn finish(&mut self, send: impl FnOnce(&mut Self) -> Pending) -> Result<Value, Fault> {
        let pending = send(self);
        self.wait(&pending)?.map_err(failed)
    }

    /// Calls a function of `page.js`, again if the page moves on in the meantime.
    fn call(&mut self, function: &str, arguments: &Value) -> Result<Value, Fault> {
        let expression = format!("window[Symbol.for('mdaccept')]({function:?}, {arguments})");
        loop {
            let pending = send!(self.next_link(), "Runtime.evaluate", {
                "expression": expression,
                "awaitPromise": true,
            });
            let answer = match self.wait(&pending)? {
                Ok(answer) => answer,
                Err(_) if Instant::now() < self.deadline => continue,
                Err(_) => return Err(Fault::timeout(self.limit, "browserTimeout")),
            };
            let reply: Value = answer["result"]["value"]
                .as_str()
                .and_then(|text| serde_json::from_str(text).ok())
                .unwrap_or_default();
            let address = reply["address"]
                .as_str()
                .and_then(|address| reqwest::Url::parse(address).ok());
            let Some((address, opened)) = address
                .filter(|address| address.scheme().starts_with("http"))
                .zip(self.opened.as_ref())
            else {
                return Err(Fault::new("the page did not load"));
            };
            let upgraded = address.host() == opened.host()
                && address.scheme() == "https"
                && address.port().is_none();
            if address.origin() != opened.origin() && !upgraded {
                return Err(Fault::new(format!(
                    "the page left for another origin, {}",
                    address.origin().ascii_serialization()
                )));
            }
            let Some(error) = reply["error"].as_str() else {
                return Ok(reply);
            };
            let kind = match reply["kind"].as_str() {
                Some("credentials") => FaultKind::CredentialsRefused,
                _ => FaultKind::Broken,
            };
            let text = reply["text"].as_str().unwrap_or_default();
            return Err(Fault::new(error).kind(kind).output(text.to_owned()));
        }
    }

    fn go(&mut self, url: &str) -> Result<(), Fault> {
        self.console.read();
        // An address that differs only after `#` would not load the document again.
        if url.contains('#') {
            self.finish(|tab| send!(tab.next_link(), "Page.navigate", { "url": "about:blank" }))?;
        }
        self.console.starts_afresh |= self.opened.is_none();
        self.opened = Some(Message::get(url, self.limit)?.url);
        let answer = self.finish(|tab| send!(tab.next_link(), "Page.navigate", { "url": url }))?;
        match answer["errorText"].as_str() {
            None | Some("") => Ok(()),
            Some("net::ERR_CONNECTION_REFUSED") => Err(Fault::refused()),
            Some(error) if error.contains("ERR_CERT_") => Err(Fault::certificate(error)),
            Some(error) if error.contains("NAME_NOT") || error.contains("UNREACHABLE") => {
                Err(Fault::new(format!("cannot connect: {error}")).kind(FaultKind::Unreachable))
            }
            Some(error) => Err(Fault::new(format!("the page did not load: {error}"))),
        }
    }

    /// Waits until one element is ready for an action, and does the part of it that needs no real
    /// input.
    fn prepare(
        &mut self,
        probe: &Probe,
        action: &str,
        target: &Locator,
        value: Value,
    ) -> Result<Value, Fault> {
        let request = json!({
            "action": action,
            "locator": target,
            "value": value,
            "patience": probe.limits.assertion_timeout,
            "passwords": self.types_passwords,
            "host": self.opened.as_ref().map(|url| url.host_str()),
        });
        self.call("prepare", &request)
    }

    /// Clicks with the real mouse, unless preparing finds that nothing is left to do.
    fn click(
        &mut self,
        probe: &Probe,
        action: &str,
        target: &Locator,
        value: &Value,
    ) -> Result<(), Fault> {
        loop {
            let point = self.prepare(probe, action, target, value.clone())?;
            if point["done"] == true {
                return Ok(());
            }
            for kind in ["mouseMoved", "mousePressed", "mouseReleased"] {
                let button = if kind == "mouseMoved" { "none" } else { "left" };
                let event = json!({
                    "type": kind,
                    "x": point["x"],
                    "y": point["y"],
                    "button": button,
                    "clickCount": 1,
                });
                self.finish(|tab| send!(tab.next_link(), "Input.dispatchMouseEvent", event))?;
            }
            if self.call("missed", &Value::Null)?["missed"] != true {
                return Ok(());
            }
        }
    }

    fn press(&mut self, key: &str) -> Result<(), Fault> {
        const CODES: [(&str, u8); 10] = [
            ("Backspace", 8),
            ("Tab", 9),
            ("Enter", 13),
            ("Escape", 27),
            (" ", 32),
            ("ArrowLeft", 37),
            ("ArrowUp", 38),
            ("ArrowRight", 39),
            ("ArrowDown", 40),
            ("Delete", 46),
        ];
        let number = CODES
            .iter()
            .find(|(name, _)| *name == key)
            .map_or(0, |(_, number)| *number);
        let (code, text) = match key {
            " " => ("Space", " "),
            "Enter" => (key, "\r"),
            _ => (key, ""),
        };
        for kind in ["keyDown", "keyUp"] {
            let event = json!({
                "type": kind,
                "key": key,
                "code": code,
                "text": text,
                "windowsVirtualKeyCode": number,
            });
            self.finish(|tab| send!(tab.next_link(), "Input.dispatchKeyEvent", event))?;
        }
        Ok(())
    }

    fn step(&mut self, probe: &Probe, step: &Step) -> Result<(), Fault> {
        match step {
            Step::Go(address) => self.go(&probe.resolve(address)?),
            Step::Answer(accepts) => self.call("answer", &(*accepts).into()).map(drop),
            Step::Reload => self.call("reload", &Value::Null).map(drop),
            Step::Click(target) => self.click(probe, "click", target, &Value::Null),
            Step::Fill(target, text) => {
                let text = probe.fill(text)?;
                if self.prepare(probe, "fill", target, text.as_str().into())?["done"] == true {
                    Ok(())
                } else if text.is_empty() {
                    self.press("Delete")
                } else {
                    self.finish(|tab| send!(tab.next_link(), "Input.insertText", { "text": text }))
                        .map(drop)
                }
            }
            Step::Select(target, option) => self
                .prepare(probe, "select", target, option.as_str().into())
                .map(drop),
            Step::Tick(target, on) => {
                self.click(probe, "tick", target, &(*on).into())?;
                self.prepare(probe, "ticked", target, (*on).into())
                    .map(drop)
            }
            Step::Press(key, target) => {
                match target {
                    Some(target) => self.prepare(probe, "focus", target, Value::Null)?,
                    None => self.call("loaded", &Value::Null)?,
                };
                self.press(key)
            }
        }
    }

    fn allow(&mut self, limit: Duration) {
        self.limit = limit;
        self.deadline = Instant::now() + limit;
    }
}

impl Page for Tab {
    fn act(&mut self, probe: &Probe, steps: &[Step]) -> Result<(), Fault> {
        // Starting the server is not on the browser's time.
        if let Some(Step::Go(address)) = steps.first() {
            probe.resolve(address)?;
        }
        if self.bypass.is_none()
            && let Some(access) = probe.site.access()
        {
            self.bypass = Bypass::start(&self.chrome, &self.target, access)?;
        }
        self.allow(Duration::from_millis(probe.limits.browser_timeout));
        for step in steps {
            self.step(probe, step).map_err(|fault| match step {
                Step::Go(_) => fault,
                _ => fault.during(step),
            })?;
        }
        Ok(())
    }

    fn look(
        &mut self,
        probe: &Probe,
        claims: &[Claim],
        moment: Moment,
    ) -> Result<Observation, Fault> {
        let (change, settle) = match moment {
            Moment::Loaded => (0, 0),
            Moment::Changed(limit) => (limit.as_millis() as u64, 0),
            Moment::Settled => (0, probe.limits.assertion_timeout),
        };
        self.allow(Duration::from_millis(probe.limits.browser_timeout));
        let queries: Vec<Value> = claims.iter().map(query).collect();
        let request = json!({ "queries": queries, "change": change, "settle": settle });
        let reply = self.call("look", &request)?;
        if moment == Moment::Settled {
            self.catch_up()?;
        }
        let response = Response {
            url: reply["address"].as_str().unwrap_or_default().into(),
            status: reply["status"].as_u64().unwrap_or(0) as u16,
            ..Response::default()
        };
        let PageView {
            title,
            address,
            text,
            elements,
            ..
        } = serde_json::from_value(reply)
            .map_err(|error| Fault::new(format!("the page cannot be read: {error}")))?;
        let page = PageView {
            title,
            address,
            text,
            elements,
            ..self.console.noise.clone()
        };
        Ok(Observation {
            responses: vec![response],
            page: Some(page),
            ..Observation::default()
        })
    }

    fn cookies(&mut self) -> Result<Vec<Cookie>, Fault> {
        self.allow(Duration::from_secs(5));
        let mut stored = self.finish(|tab| send!(tab.next_link(), "Network.getAllCookies", {}))?;
        serde_json::from_value(stored["cookies"].take())
            .map_err(|error| Fault::new(format!("the browser's cookies cannot be read: {error}")))
    }

    fn change_cookies(&mut self, old: &[Cookie], new: &[Cookie]) -> Result<(), Fault> {
        self.allow(Duration::from_secs(5));
        for cookie in old.iter().filter(|cookie| !new.contains(cookie)) {
            self.finish(|tab| send!(tab.next_link(), "Network.deleteCookies", cookie))?;
        }
        for cookie in new.iter().filter(|cookie| !old.contains(cookie)) {
            self.finish(|tab| send!(tab.next_link(), "Network.setCookie", cookie))?;
        }
        Ok(())
    }

    fn screenshot(&mut self, is_secret: &dyn Fn(&str) -> bool) -> Option<Vec<u8>> {
        self.allow(Duration::from_secs(5));
        if !self.is_usable() {
            return None;
        }
        let words = self.call("words", &Value::Null).ok()?;
        if is_secret(words["text"].as_str()?) {
            return None;
        }
        let picture = self
            .finish(|tab| send!(tab.next_link(), "Page.captureScreenshot", { "format": "png" }))
            .ok()?;
        base64::prelude::BASE64_STANDARD
            .decode(picture["data"].as_str()?)
            .ok()
    }
}

/// What `page.js` has to find out for a claim.
fn query(claim: &Claim) -> Value {
    match &claim.assertion {
        Assertion::Element(locator, fact) => {
            json!({ "locator": locator, "property": fact.property(), "loose": fact.is_absence() })
        }
        _ => Value::Null,
    }
}

impl Drop for Tab {
    fn drop(&mut self) {
        send!(self.chrome.link, "Target.closeTarget", { "targetId": self.target });
    }
}
