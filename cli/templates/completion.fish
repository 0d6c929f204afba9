# Load with: canary completion fish | source
function __canary_complete
    set -l current (commandline -ct)
    canary __complete (commandline -opc)[2..] "$current"
end
complete -c canary -a '(__canary_complete)'
