#include "cli/commands.h"

#include "base/string_utils.h"
#include "config/pages.h"
#include "config/schema.h"
#include "plugin/kinds.h"

static ExitCode describe_plugin(Arena *arena, const Registry *registry, const char *name) {
    size_t match_count = 0;
    for (iolens_kind kind = IOLENS_KIND_INGEST; (int)kind < KIND_COUNT; kind++) {
        const Plugin *plugin = registry_find(registry, kind, name);
        if (plugin && match_count++)
            putchar('\n');
        if (plugin)
            print_plugin_page(arena, plugin);
    }
    const Step *step = match_count ? nullptr : find_builtin_step(name);
    if (step)
        print_step_page(arena, step);
    if (match_count || step)
        return EXIT_CODE_SUCCESS;
    log_message("unknown plugin '%s'; %s", name,
                format_suggestion(arena, name, registry_list_names(arena, registry, 0)));
    return EXIT_CODE_USAGE;
}

ExitCode command_plugins(CommandContext *context) {
    Arena *arena = &context->arena;
    const Arguments *arguments = &context->arguments;
    if (arguments->markdown && arguments->positionals.count > 1) {
        log_message("--markdown describes all plugins, so it takes no name");
        return EXIT_CODE_USAGE;
    }
    if (!registry_open(arena, &context->registry, arguments->plugin_dirs))
        return EXIT_CODE_USAGE;
    if (arguments->positionals.count > 1)
        return describe_plugin(arena, &context->registry, arguments->positionals.items[1]);
    (arguments->markdown ? print_markdown_reference : print_plugin_list)(arena, &context->registry);
    return EXIT_CODE_SUCCESS;
}

ExitCode command_schema(CommandContext *context) {
    if (!registry_open(&context->arena, &context->registry, context->arguments.plugin_dirs))
        return EXIT_CODE_USAGE;
    print_schema(&context->arena, &context->registry, stdout);
    return EXIT_CODE_SUCCESS;
}
