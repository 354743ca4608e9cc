// What to do next about a finding, given what was decided about it.
const DECISIONS = { reconcile: "Reconcile", accept: "Accept", deviate: "Deviate", rollback: "Roll back", evidence: "Get more evidence" };

// A deviation outlasts its finding. Any other decision was about one occurrence.
function decisionOn(env, finding) {
  const { state, decision } = env.recorded.get(finding.fingerprint) ?? {};
  return decision && (["open", "deviating"].includes(state) || decision.decision === "deviate") ? { ...decision, state } : null;
}

function decisionText(env, decision) {
  const terms = joined([`by ${decision.actor}`, decision.owner && `owner ${decision.owner}`, decision.expires && `until ${decision.expires}`]);
  return [el("b", DECISIONS[decision.decision] ?? decision.decision), `: ${decision.reason}`, below([terms, decision.plan && [", plan ", changeLink(env, decision.plan)]])];
}

// Only the command that verifier itself wrote for this finding is offered. A policy's advice is anyone's text.
function fixCommand(finding) {
  const { nextStep } = finding, ending = ` --fingerprint ${finding.fingerprint} --revert`, end = nextStep.indexOf(ending + "`");
  if (!nextStep.startsWith("`verifier fix ") || end < 0 || cited(finding, "check").length) return null;
  return nextStep.slice(1, end + ending.length);
}

// Gives the step's `text`, and the `command` to copy if there is one.
function stepFor(env, finding) {
  const fix = fixCommand(finding), decision = decisionOn(env, finding);
  const usual = { text: fix ? finding.nextStep.replace(`\`${fix}\``, "This command") : finding.nextStep, command: fix };
  const after = (text) => ({ ...usual, text: `${text} ${usual.text}` });
  switch (decision?.decision) {
    case "accept":
      return { text: "It was accepted, so change the declaration to say what runs.", command: fix?.replace(/--revert$/, "--adopt") };
    case "evidence":
      return { text: "More evidence was asked for. Observe it again, and then decide." };
    case "deviate":
      if (decision.state === "deviating") return { text: `A deviation is recorded until ${decision.expires}. Verify again to apply it.` };
      if (decision.expires < env.report.evaluatedAt.slice(0, 10)) return after(`Its deviation ended on ${decision.expires}, so decide again or fix it.`);
      return after("Its deviation does not cover what runs now, so decide again or fix it.");
    case "reconcile":
    case "rollback":
      return planStep(env, decision.plan) ?? after(`The plan ${decision.plan} has not removed it.`);
    default:
      return usual;
  }
}

function planStep(env, plan) {
  const state = env.history.changes.find((each) => each.plan === plan)?.state;
  if (state === "planned") return { text: `Approve the plan ${plan} with \`verifier change approve\`.` };
  if (state === "approved") return { text: `Run the plan ${plan} with \`verifier change run\`, once it has all its approvals.` };
  return IN_PROGRESS.includes(state) ? { text: `Wait for the plan ${plan}, which is being run.` } : null;
}

// The step for the finding that decides the environment's verdict. One that nobody has decided on comes first.
function nextStep(env) {
  if (data.silence) return "Check that the server runs and can be reached.";
  if (env.verdict === "converged") return null;
  const deciding = env.findings.filter((each) => each.verdict === env.verdict);
  const general = env.reasons.find((each) => each.verdict === env.verdict) ?? (deciding.length ? null : env.reasons[0]);
  if (general || !deciding.length) return prose(general?.nextStep);
  const finding = deciding.find((each) => !decisionOn(env, each)) ?? deciding[0], step = stepFor(env, finding);
  const place = link(resourceRoute(env, finding.resource, finding.fingerprint), nameOf(finding.resource));
  const text = step.command && !decisionOn(env, finding) ? "Undo it or keep it; the finding has the command." : step.text;
  return [place, ": ", prose(text)];
}
