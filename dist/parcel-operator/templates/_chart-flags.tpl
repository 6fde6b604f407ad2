{{/* The arguments `own` with the map `flags` laid over them, then `extra`. A flag keeps its place and its spelling, null removes it,
and a list repeats it. A new one is appended, unless `isClosed` is set or it is `elsewhere`. The word after a lone flag is its value,
except after `switches`. `ports` has the old port and the new for each flag that holds one. What follows `--` is another
program's. */}}
{{- define "parcel-operator.withFlags" -}}
{{- $words := .own | default list -}}
{{- $ports := .ports | default dict -}}
{{- $flags := dict -}}
{{- range $name, $value := .flags }}{{ $_ := set $flags (regexReplaceAll "^-+" $name "") $value }}{{ end -}}
{{- $result := list -}}
{{- $seen := list -}}
{{- $hasNext := false -}}
{{- $others := list -}}
{{- range $at, $word := $words -}}
  {{- $flag := include "parcel-operator.flagOf" $word -}}
  {{- $name := trimPrefix "-" $flag | trimPrefix "-" -}}
  {{- if or $others (and $at (not $.isClosed) (eq (toString $word) "--")) -}}
    {{- $others = append $others $word -}}
  {{- else if $hasNext -}}
    {{- $hasNext = false -}}
  {{- else if and $flag (or (hasKey $flags $name) (hasKey $ports $name)) -}}
    {{- $new := index $flags $name -}}
    {{- $next := index (append $words "--") (add1 $at) | toString -}}
    {{- $isSwitch := or (kindIs "bool" $new) (and (kindIs "invalid" $new) (has $name ($.switches | default list))) -}}
    {{- $takesIt := or (not $isSwitch) (has $next (list "true" "false")) -}}
    {{- $hasNext = and (eq $flag $word) $takesIt (ne $next "--") (not (include "parcel-operator.flagOf" $next)) -}}
    {{- if has $name $seen }}{{ $new = list }}{{ end -}}
    {{- if not (hasKey $flags $name) -}}
      {{- $old := $hasNext | ternary $next (trimPrefix (print $flag "=") $word) -}}
      {{- $new = $old -}}
      {{- $moves := index $ports $name -}}
      {{- range kindIs "slice" $moves | ternary $moves (list $moves) -}}
        {{- $port := printf "(^|:)%d($|/)" .from -}}
        {{- if regexMatch $port $old }}{{ $new = regexReplaceAll $port $old (printf "${1}%d${2}" (int64 .to)) }}{{ end -}}
      {{- end -}}
    {{- end -}}
    {{- $seen = append $seen $name -}}
    {{- range without (kindIs "slice" $new | ternary $new (list $new)) nil -}}
      {{- $text := include "parcel-operator.text" . -}}
      {{- $joined := and (eq $flag $word) (eq $text "true") | ternary $flag (print $flag "=" $text) -}}
      {{- $result = concat $result ($hasNext | ternary (list $flag $text) (list $joined)) -}}
    {{- end -}}
  {{- else -}}
    {{- $result = append $result $word -}}
  {{- end -}}
{{- end -}}
{{- range $name, $new := $flags -}}
  {{- if not (or $.isClosed (has $name $seen) (has $name ($.elsewhere | default list))) -}}
    {{- range without (kindIs "slice" $new | ternary $new (list $new)) nil -}}
      {{- $result = append $result (print ($.dashes | default "--") $name "=" (include "parcel-operator.text" .)) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- with concat $result $others (.extra | default list) }}{{ include "parcel-operator.yaml" . }}{{ end -}}
{{- end }}

{{/* The flag of `--flag` or `--flag=value`. Gives nothing for any other item, such as -1. */}}
{{- define "parcel-operator.flagOf" -}}
{{- regexFind "^--?[A-Za-z][^= ]*(=|$)" (toString .) | trimSuffix "=" -}}
{{- end }}
