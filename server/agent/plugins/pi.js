const events = [
  "session_start", "session_switch", "session_info_changed", "before_agent_start", "agent_start", "agent_end",
  "tool_execution_start", "tool_execution_end", "tool_approval_requested", "tool_approval_resolved",
  "ui_prompt_start", "ui_prompt_end", "session_before_compact", "session_compact", "session_compact_failed",
];

/**
 * @param {{on: Function, getSessionName: () => string | undefined}} pi
 * @returns {void}
 */
export default function (pi) {
  for (const name of events) {
    pi.on(name, (/** @type {any} */ event, /** @type {any} */ ctx) => {
      try {
        if (!ctx.hasUI) return; // a subagent
        const { reason, prompt, toolCallId, toolName, args, kind, title, willContinue } = event;
        const stopReason = event.messages?.findLast((/** @type {any} */ message) => message.role === "assistant")?.stopReason;
        send(name, {
          reason, prompt, toolCallId, toolName, args, kind, title, willContinue, lastAssistant: { stopReason },
          ctx: {
            sessionId: ctx.sessionManager.getSessionId(), cwd: ctx.cwd, name: pi.getSessionName(),
            model: ctx.model?.id, usage: ctx.getContextUsage(),
          },
        });
      } catch {
        // A changed API must not fail the agent's turn.
      }
    });
  }
}
