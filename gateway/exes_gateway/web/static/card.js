// The token and the question are in the URL fragment, which no server logs.
"use strict";

const card = document.querySelector("main");
let latest = 0;

async function answer(token, fields) {
  const headers = { authorization: `Bearer ${token}` };
  const sent = { method: "POST", headers, body: fields, credentials: "omit" };
  const reply = await fetch("card/answer", sent);
  if (reply.status === 401) return "This answer has timed out. Load the page again to see it.";
  const text = await reply.text();
  if (reply.status === 202) return answer(token, new URLSearchParams({ job: text }));
  const page = new DOMParser().parseFromString(text.replace(/<head>.*<\/head>/s, ""), "text/html");
  return page.querySelector("#answer, [role=alert]") ?? Promise.reject();
}

async function show() {
  const mine = (latest += 1);
  const fields = new URLSearchParams(location.hash.slice(1));
  const token = fields.get("token");
  fields.delete("token");
  const shown = token
    ? await answer(token, fields).catch(() => "The answer could not be fetched. Try again later.")
    : "This card's address has no token.";
  if (mine === latest) card.replaceChildren(shown);
}

// A frame cannot size itself, so its page is told what height would fit.
new ResizeObserver(() => {
  const origins = JSON.parse(card.dataset.origins);
  const own = location.ancestorOrigins?.[0];
  for (const origin of origins.filter((each) => parent !== window && [each, undefined].includes(own)))
    parent.postMessage({ exesCardHeight: card.offsetHeight }, origin);
}).observe(card);
addEventListener("hashchange", show);
show();
