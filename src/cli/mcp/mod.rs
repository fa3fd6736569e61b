//! `skillrules mcp`: the read-only commands as the tools of an MCP server.

mod arguments;
mod inbox;
mod tools;

use clap::Args;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, CustomRequest,
    CustomResult, ErrorCode, Implementation, ListToolsResult, PaginatedRequestParams,
    ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use self::tools::ToolReply;
use super::Status;
use super::args::Options;
use super::session::Session;
use crate::diagnostics::{Error, Result};
use crate::text::words;

#[derive(Args)]
#[command(after_help = "Example:\n  skillrules mcp")]
pub struct Mcp {}

impl Mcp {
    pub fn run(self, session: &mut Session<'_>) -> Result<Status> {
        // Broken rules are for each call to report, and must not keep the server from starting.
        let project = session
            .project()
            .or_else(|_| session.site()?.without_team().open(&[]))?;
        let server = Server {
            tools: tools::describe(&project)?,
            instructions: project.renderer().render("mcp/server.txt.j2", &())?,
            options: session.options.clone(),
        };
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_time()
            .build();
        let runtime = runtime.map_err(stopped)?;
        let served = runtime.block_on(async {
            match server.serve((inbox::open(), tokio::io::stdout())).await {
                Ok(running) => running.waiting().await.map(drop).map_err(stopped),
                Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
                Err(error) => Err(stopped(error)),
            }
        });
        // Waiting would mean waiting for a read of standard input that nothing can cancel.
        runtime.shutdown_background();
        served.map(|()| Status::Done)
    }
}

fn stopped(cause: impl std::fmt::Display) -> Error {
    Error::request(
        format!("the server stopped: {cause}"),
        "start it from an MCP client",
    )
}

/// It keeps nothing between calls, so each one sees the files and rules as they are.
struct Server {
    tools: Vec<rmcp::model::Tool>,
    instructions: String,
    options: Options,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(crate::NAME, env!("CARGO_PKG_VERSION")))
            .with_instructions(self.instructions.trim())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools.clone()))
    }

    async fn on_custom_request(
        &self,
        request: CustomRequest,
        _: RequestContext<RoleServer>,
    ) -> Result<CustomResult, ErrorData> {
        let params = request.params.unwrap_or_default();
        Err(
            match params["reason"]
                .as_str()
                .filter(|_| request.method == inbox::UNREADABLE)
            {
                Some(reason) => ErrorData::invalid_request(
                    format!("the request cannot be read: {reason}"),
                    None,
                ),
                None => ErrorData::new(ErrorCode::METHOD_NOT_FOUND, request.method, None),
            },
        )
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let names = self.tools.iter().map(|tool| tool.name.as_ref());
        if !names.clone().any(|name| name == request.name) {
            let message = format!(
                "there is no tool `{}`; {}",
                request.name,
                words::suggest(&request.name, names)
            );
            return Err(ErrorData::invalid_params(message, None));
        }
        let given = request.arguments.unwrap_or_default();
        let ToolReply { answer, remarks } = tools::call(&self.options, &request.name, given);
        let mut result = answer.map_or_else(
            || CallToolResult::error(Vec::new()),
            CallToolResult::structured,
        );
        result
            .content
            .extend((!remarks.is_empty()).then(|| ContentBlock::text(remarks)));
        Ok(result.into())
    }
}
