{{/*
The list of arguments `own` with the map `flags` laid over it, then `extra`, as YAML. A flag keeps its place
and its spelling, null removes it, and a list repeats it. A new one is appended, unless `isClosed` is set
or it is `elsewhere`. `ports` has the old port and the new for each flag that holds one.
What follows a `--` among the arguments is another program's.
*/}}
{{- define "<@ prefix @>.withFlags" -}}
{{- $words := .own | default list -}}
{{- $ports := .ports | default dict -}}
{{- $flags := dict -}}
{{- range $name, $value := .flags }}{{ $_ := set $flags (regexReplaceAll "^-+" $name "") $value }}{{ end -}}
{{- $result := $words -}}
{{- if or $flags $ports -}}
  {{- $result = list -}}
  {{- $seen := list -}}
  {{- $hasNext := false -}}
  {{- $others := list -}}
  {{- range $at, $word := $words -}}
    {{- $flag := regexFind "^--?[A-Za-z][^= ]*(=|$)" (toString $word) | trimSuffix "=" -}}
    {{- $name := trimPrefix "-" $flag | trimPrefix "-" -}}
    {{- if or $others (and $at (not $.isClosed) (eq (toString $word) "--")) -}}
      {{- $others = append $others $word -}}
    {{- else if $hasNext -}}
      {{- $hasNext = false -}}
    {{- else if and $flag (or (hasKey $flags $name) (hasKey $ports $name)) -}}
      {{- $new := index $flags $name -}}
      {{- $next := index (append $words "--") (add1 $at) | toString -}}
      {{- /* The word after a lone flag is its value, unless the flag is a switch. */ -}}
      {{- $soundsLikeOne := regexMatch "^(d|debug|verbose|quiet|dry-run|leader-elect|(enable|disable|no)-.*)$" $name -}}
      {{- $isSwitch := or (kindIs "bool" $new) (and (kindIs "invalid" $new) $soundsLikeOne) -}}
      {{- $takesIt := or (not $isSwitch) (has $next (list "true" "false")) -}}
      {{- $hasNext = and (eq $flag $word) $takesIt (not (regexMatch "^(--?[A-Za-z]|--$)" $next)) -}}
      {{- if not (hasKey $flags $name) -}}
        {{- $port := index $ports $name -}}
        {{- $old := $hasNext | ternary $next (trimPrefix (print $flag "=") $word) -}}
        {{- $new = regexReplaceAll (printf "(^|:)%d($|/)" (first $port)) $old (printf "${1}%d${2}" (last $port | int64)) -}}
      {{- else if has $name $seen -}}
        {{- $new = list -}}
      {{- end -}}
      {{- $seen = append $seen $name -}}
      {{- range without (kindIs "slice" $new | ternary $new (list $new)) nil -}}
        {{- $text := include "<@ prefix @>.text" . -}}
        {{- if $hasNext -}}
          {{- $result = concat $result (list $flag $text) -}}
        {{- else -}}
          {{- $result = append $result (and (eq $flag $word) (eq $text "true") | ternary $flag (print $flag "=" $text)) -}}
        {{- end -}}
      {{- end -}}
    {{- else -}}
      {{- $result = append $result $word -}}
    {{- end -}}
  {{- end -}}
  {{- range $name, $new := $flags -}}
    {{- if not (or $.isClosed (has $name $seen) (has $name ($.elsewhere | default list))) -}}
      {{- range without (kindIs "slice" $new | ternary $new (list $new)) nil -}}
        {{- $result = append $result (print ($.dashes | default "--") $name "=" (include "<@ prefix @>.text" .)) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
  {{- $result = concat $result $others -}}
{{- end -}}
{{- with concat $result (.extra | default list) }}{{ include "<@ prefix @>.yaml" . }}{{ end -}}
{{- end }}
