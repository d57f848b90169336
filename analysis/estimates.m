function table = estimates(file)
% The finished configurations of a result file, in Octave or MATLAB.
% Columns: SNR (dB), mean estimate, the ends of its 95% interval, and the capacity bracket (nats).
%
%   t = estimates('demo.h5');
%   errorbar(t(:, 1), t(:, 2), t(:, 4) - t(:, 2), 'o');
  if exist('OCTAVE_VERSION', 'builtin')
    groups = load(file, 'summary');
    column = @(name) double(groups.summary.(name)(:));
  else
    column = @(name) double(h5read(file, ['/summary/' name]));
  end
  names = {'snr_db', 'mean_nats', 'ci95_low_nats', 'ci95_high_nats', ...
           'capacity_lower_nats', 'capacity_upper_nats'};
  table = cell2mat(cellfun(column, names, 'UniformOutput', false));
  table = table(column('done') > 0, :);
end
