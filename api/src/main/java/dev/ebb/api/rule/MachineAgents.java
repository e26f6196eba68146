package dev.ebb.api.rule;

import java.util.List;

/** What stands in the user agents of programs whose GET or HEAD is no reason to wake anything. */
public final class MachineAgents {
    public static final List<String> KNOWN = List.of(
            // Load balancers, meshes and the kubelet
            "ELB-HealthChecker/",
            "Amazon-Route53-Health-Check-Service",
            "GoogleHC/",
            "Edge Health Probe",
            "Load Balancer Agent",
            "Azure Traffic Manager Endpoint Monitor",
            "Cloudflare-Traffic-Manager/",
            "Cloudflare-Healthchecks/",
            "Envoy/HC",
            "Consul Health Check",
            "kube-probe/",
            // Collectors
            "Prometheus/",
            "vm_promscrape",
            "GrafanaAgent/",
            "Alloy/",
            // Uptime monitors
            "Uptime-Kuma/",
            "UptimeRobot/",
            "Pingdom",
            "StatusCake",
            "Site24x7",
            "Better Uptime Bot",
            "Better Stack",
            "Blackbox Exporter/",
            "Blackbox-Exporter/",
            "Gatus/",
            "GoogleStackdriverMonitoring-UptimeChecks",
            "Datadog/Synthetics",
            "Datadog Agent/",
            "NewRelicPinger/",
            "Checkly/",
            "HetrixTools",
            "updown.io",
            "FreshpingBot/",
            "synthetic-monitoring-agent/",
            "Elastic-Heartbeat/",
            "check_http/",
            // Link previews
            "Slackbot-LinkExpanding",
            "Slack-ImgProxy",
            "Twitterbot/",
            "facebookexternalhit/",
            "LinkedInBot/",
            "Discordbot/",
            "TelegramBot",
            "WhatsApp/2",
            "SkypeUriPreview",
            "MicrosoftPreview/",
            "Mattermost-Bot/",
            "Iframely/",
            "Embedly/",
            "redditbot/",
            "github-camo");

    private MachineAgents() {}
}
