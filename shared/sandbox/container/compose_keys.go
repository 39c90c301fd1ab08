package container

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
)

// The keys that a Compose file may use. Any other is refused, so that one which a later version of the format adds
// cannot reach out either. Some have no effect here: no port is published, and the limits are the container's.
const (
	topKeys     = "version name services volumes networks"
	serviceKeys = "image build command entrypoint environment env_file user working_dir depends_on healthcheck " +
		"volumes tmpfs shm_size restart networks network_mode hostname container_name expose ports labels " +
		"profiles init tty stdin_open stop_grace_period stop_signal pull_policy platform logging deploy cpus mem_limit"
	buildKeys   = "context dockerfile args target labels tags pull no_cache"
	deployKeys  = "resources restart_policy"
	volumeKeys  = "labels name"
	networkKeys = "labels name driver internal attachable"
)

// reachingKeys are the refused keys that have a reason of their own.
const reachingKeys = "privileged cap_add security_opt devices device_cgroup_rules gpus pid ipc uts userns_mode cgroup " +
	"cgroup_parent sysctls volumes_from use_api_socket runtime extra_hosts external driver_opts ssh secrets " +
	"entitlements network"

func checkComposeKeys(top *yamlfile.Node) error {
	problems := []error{onlyKeys(top, topKeys)}
	each := func(section string, check func(*yamlfile.Node) error) {
		if entries := top.Exact(section); entries != nil {
			for _, name := range entries.Keys() {
				problems = append(problems, check(entries.Exact(name.Text)))
			}
		}
	}
	each("services", func(s *yamlfile.Node) error {
		return cmp.Or(onlyKeys(s, serviceKeys), onlyKeys(s.Exact("build"), buildKeys),
			onlyKeys(s.Exact("deploy"), deployKeys),
			onlyKeys(s.Exact("deploy", "resources", "reservations"), "cpus memory"))
	})
	each("volumes", func(v *yamlfile.Node) error { return onlyKeys(v, volumeKeys) })
	each("networks", func(n *yamlfile.Node) error {
		if driver := n.Exact("driver"); driver != nil && driver.Text != "bridge" {
			return driver.Errorf("driver: %s is refused, since a task may use no network of this machine's", driver.Text).
				WithHint("remove it, or leave this task out")
		}
		return onlyKeys(n, networkKeys)
	})
	return cmp.Or(problems...)
}

func onlyKeys(n *yamlfile.Node, allowed string) error {
	if n == nil {
		return nil
	}
	for _, key := range n.Keys() {
		among := func(keys string) bool { return slices.Contains(strings.Fields(keys), key.Text) }
		reason := "is not supported"
		switch {
		case among(allowed) || strings.HasPrefix(key.Text, "x-"):
			continue
		case among("privileged external") && n.Exact(key.Text).Text == "false":
			continue
		case among(reachingKeys):
			reason = "is refused, since it asks for privileges or reaches out of the container"
		}
		return key.Errorf("%s %s", key.Text, reason).WithHint("remove it, or leave this task out")
	}
	return nil
}
